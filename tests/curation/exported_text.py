import io

from curation.exports import registry


def export_text(project, name, format=None):
    output = io.BytesIO()
    registry.write_export(project, name, output, format)
    return output.getvalue().decode()
