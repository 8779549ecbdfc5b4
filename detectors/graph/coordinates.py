"""The names of properties that hold geographic coordinates, as regexes on lower-case names."""

LATITUDE_NAME_PATTERN = r"^lat(itude)? ?(d|deg)?$|\blatitude$"
LONGITUDE_NAME_PATTERN = r"^(lon|long|lng|longitude) ?(d|deg)?$|\blongitude$"
COORDINATE_NAME_PATTERN = f"{LATITUDE_NAME_PATTERN}|{LONGITUDE_NAME_PATTERN}"
