from typing import Annotated

from pca_cli.api.figure_options import ReportOptions
from pca_cli.cli.guarding import outputs_beside
from pca_cli.cli.messages import progress, tell
from pca_cli.cli.shared import Messages, output_option, with_groups


@with_groups()
def report(
    options: ReportOptions,
    messages: Messages,
    output: Annotated[str, output_option("The HTML page.")],
) -> None:
    """Write the whole analysis as one self-contained HTML page.

    Example: pcactl report iris.csv --standardize -o report.html
    """
    from pca_cli.api.report import page_and_notes

    with outputs_beside(options) as outputs, progress(messages):
        file = outputs.open(output)
        page, notes = page_and_notes(options)
        file.write(page.encode())
    tell(messages, notes)
