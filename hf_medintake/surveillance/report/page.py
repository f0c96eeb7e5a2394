"""The report: one HTML page that holds its own figures, styles and script, and loads nothing."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from ..study.summary import Summary
from .content import measures, most_used, page_content

# They are joined into one module, so each can use what those before it define.
_SCRIPTS = (
    *("dom", "format", "study", "figures", "table", "posts", "trace", "plots"),
    *("time", "reactions", "switches", "sections", "views", "navigation"),
)
_DRUGS_WITHOUT_SCRIPT = 100


def render_page(summary: Summary) -> str:
    """The page names users, or quotes posts, only if `summarize` was asked to show them."""
    has_figures = len(summary.rows) > 0
    return _template().render(
        summary=summary,
        has_figures=has_figures,
        content=page_content(summary) if has_figures else None,
        measures=measures(summary),
        most_used=most_used(summary, summary.by_drug)[:_DRUGS_WITHOUT_SCRIPT].to_pylist(),
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, day="{0.day} {0:%b %Y}".format)
    folder = files(__package__) / "templates" / "scripts"
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    # The page's policy lets only the script with this hash run.
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    constants = {"script": script, "script_hash": script_hash}
    return environment.get_template("report.html", globals=constants)
