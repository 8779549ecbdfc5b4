FROM python:3.14-slim

WORKDIR /source
COPY requirements.txt pyproject.toml README.md LICENSE ./
COPY curation curation
COPY detectors detectors
COPY fixtures fixtures
COPY static static
COPY templates templates
# The pins serve as constraints, so that no development tool is installed.
RUN pip install --no-cache-dir --constraint requirements.txt . \
    && useradd --create-home --uid 1000 triplesift \
    && install -d -o triplesift -m 700 /data

USER triplesift
WORKDIR /data
ENV TRIPLESIFT_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["triplesift"]
CMD ["serve", "--host", "0.0.0.0"]
