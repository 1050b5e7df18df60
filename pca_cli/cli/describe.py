from pca_cli.api.options import DescribeOptions
from pca_cli.cli.messages import progress
from pca_cli.cli.shared import Display, with_groups
from pca_cli.cli.showing import show_and_tell, show_document


@with_groups()
def describe(options: DescribeOptions, display: Display) -> None:
    """Show how a file is read, and each column's role, range, mean, sd and gaps.

    Example: pcactl describe iris.csv
    """
    from pca_cli.api import describe as api
    from pca_cli.views.describe import document
    from pca_cli.views.numbers import NumberFormat

    try:
        with progress(display):
            result = api.describe.run(options)
    except api.Undescribed as error:
        if display.form == "table":
            show_document(document(error.layout, NumberFormat(display.digits)), "table", stderr=True)
        raise
    show_and_tell(result, display)
