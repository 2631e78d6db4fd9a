"""The commands of `python -m benchmarks`."""

from typer import Typer

app = Typer(
    help="Measure Armchair's speed, reading, gates, trees, teaching and surveys.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
