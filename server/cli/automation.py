"""Commands for the watcher, the analyst and the coder, and for what prgate has learnt."""

import json
import logging
import math
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ...tools.errors import BadInputError, PrgateError
from .exits import StoppedError
from .options import Depth, Engine, Force, MaxCost, Output
from .running import shell_user, with_service
from .streams import note, write, write_markdown

if TYPE_CHECKING:
    from ...pipeline.service import Service
    from ...pipeline.watch import Outcome
    from ..settings import Settings

Plain = Annotated[Literal["markdown", "json"], typer.Option("--format", "-f", case_sensitive=False)]
OnlyRepo = Annotated[str, typer.Option(help="Only owner/repo, or a checkout's path.")]
Names = list[str] | None

logger = logging.getLogger(__name__)


def register(app: typer.Typer) -> None:
    for command in (analyze, fix, watch, stats):
        app.command()(command)
    memory = typer.Typer(rich_markup_mode=None, help="List or forget the findings that people dropped.")
    memory.command("list")(list_memories)
    memory.command()(forget)
    app.add_typer(memory, name="memory")


def analyze(
    issue: Annotated[str, typer.Argument(help="owner/repo#123, or the issue's URL.")],
    engine: Engine = "auto",
    max_cost_usd: MaxCost = 0,
    force: Force = False,
    format_name: Annotated[
        Literal["markdown", "json", "html"] | None, typer.Option("--format", "-f", case_sensitive=False)
    ] = None,
    output: Output = None,
) -> None:
    """Break an issue into requirements, criteria and questions.

    \b
    Example:
      prgate analyze owner/repo#123
    """
    from ...pipeline.service.starting import Options
    from .drafts import named_issue
    from .presenting import Presenter

    if not (named := named_issue(issue)):
        raise BadInputError("That is not an issue: give owner/repo#123, or its URL.")
    options = Options(engine=engine, max_cost_usd=max_cost_usd, force=force)
    Presenter(format_name, output).follow(
        lambda service, progress: service.assign.issue("analysis", *named, options, shell_user(), 0, progress)
    )


def fix(
    subject: Annotated[str, typer.Argument(metavar="ID", help="A review's id, or an issue as owner/repo#123.")],
    findings: Annotated[Names, typer.Argument(help="Such as F1; by default those that the review shows.")] = None,
    engine: Engine = "auto",
    max_cost_usd: MaxCost = 0,
    force: Force = False,
    format_name: Annotated[
        Literal["markdown", "json", "html", "diff"] | None,
        typer.Option("--format", "-f", case_sensitive=False, help="diff is the patch alone, for `git apply`."),
    ] = None,
    output: Output = None,
) -> None:
    """Draft a patch for findings, or for a small issue.

    It writes to no checkout and runs no code.

    \b
    Examples:
      prgate fix 3fa9 F1 F2 --output fix.patch
      prgate fix owner/repo#123 --format diff | git apply
    """
    from ...pipeline.service.starting import Options
    from .drafts import PatchPresenter, named_issue

    repo, issue = named_issue(subject) or ("", 0)
    options, review_id = Options(engine=engine, max_cost_usd=max_cost_usd, force=force), "" if repo else subject
    PatchPresenter(format_name, output).follow(
        lambda service, progress: service.assign.patch(
            options, shell_user(), 0, progress, review_id=review_id, findings=findings or (), repo=repo, issue=issue
        )
    )


def watch(
    repos: Annotated[list[str], typer.Argument(metavar="REPO...", help="Each as owner/repo.")],
    once: Annotated[bool, typer.Option("--once", help="Poll once, finish those jobs, and exit.")] = False,
    interval: Annotated[float, typer.Option(min=0.05, metavar="SECONDS", help="Between polls.")] = 60,
    catch_up: Annotated[
        bool, typer.Option("--catch-up", help="Also take on what was already open at the first poll.")
    ] = False,
    drafts: Annotated[bool, typer.Option("--drafts", help="Review drafts too.")] = False,
    label: Annotated[Names, typer.Option(help="Only pull requests with this label.")] = None,
    skip_label: Annotated[Names, typer.Option(help="No pull requests with this label.")] = None,
    author: Annotated[Names, typer.Option(help="Only pull requests by this login.")] = None,
    skip_author: Annotated[Names, typer.Option(help="No pull requests by this login.")] = None,
    reviewer: Annotated[Names, typer.Option(help="Only pull requests that ask this login for a review.")] = None,
    backlog_label: Annotated[Names, typer.Option(help="Sends an issue to the analyst; by default backlog.")] = None,
    todo_label: Annotated[Names, typer.Option(help="Sends an issue to the coder; by default todo.")] = None,
    engine: Engine = "auto",
    depth: Depth = "standard",
    max_cost_usd: MaxCost = 0,
) -> None:
    """Review pull requests and work on issues as they come.

    It prints a line for each job. Labels and logins can be repeated.

    \b
    Examples:
      prgate watch owner/repo other/repo
      prgate watch owner/repo --once --catch-up --reviewer octocat
    """
    from ...pipeline.service.starting import Options
    from ...pipeline.watch import Routing, Watcher, WatchPlan

    if not math.isfinite(interval):
        raise BadInputError("--interval must be a number of seconds.")
    routing = Routing(
        drafts=drafts,
        labels=label or (),
        skip_labels=skip_label or (),
        authors=author or (),
        skip_authors=skip_author or (),
        reviewers=reviewer or (),
        backlog_labels=backlog_label or Routing.backlog_labels,
        todo_labels=todo_label or Routing.todo_labels,
    )
    plan = WatchPlan(repos, routing, Options(engine=engine, depth=depth, max_cost_usd=max_cost_usd), interval, catch_up)
    failed = False

    def report(outcome: "Outcome") -> None:
        nonlocal failed
        failed = failed or outcome.result in ("failed", "abandoned")
        if outcome.result == "done":
            write(f"{outcome}\n")
        else:
            note(str(outcome))

    try:
        with_service(lambda service: Watcher(service, plan, report).run(once=once))
    except KeyboardInterrupt:
        raise StoppedError("Stopped, and finished steps are kept: repeat the command to carry on.") from None
    if failed:
        raise PrgateError("Some of the work failed, as said above: mend the cause, and run it again.")


def watcher(settings: "Settings", repos: Sequence[str]) -> Callable[["Service"], Awaitable[None]]:
    """The watcher that runs beside the HTTP server. A wrong name is refused here, before the server starts."""
    from ...pipeline.watch import Watcher, WatchPlan, watchable
    from ...tools.changes import Origin
    from ...tools.github import web_host
    from ...tools.references import parse_repo

    for repo in repos:
        named = parse_repo(repo, web_host(settings.github_api_url))
        watchable(named if isinstance(named, Origin) else Origin(kind="local"))

    def log(outcome: "Outcome") -> None:
        logger.log(logging.INFO if outcome.result == "done" else logging.WARNING, "%s", outcome)

    return lambda service: Watcher(service, WatchPlan(repos), log).run()


def stats(repo: OnlyRepo = "", format_name: Plain = "markdown") -> None:
    """Print cost, time, and how often people agreed.

    \b
    Example:
      prgate stats --repo owner/repo --format json
    """
    from ...pipeline.stats import gather_stats
    from .learnt import render_stats

    figures = with_service(lambda service: gather_stats(service.workshop, repo))
    if format_name == "json":
        write(figures.model_dump_json(indent=2) + "\n")
    else:
        write_markdown(render_stats(figures))


def list_memories(repo: OnlyRepo = "", format_name: Plain = "markdown") -> None:
    """List dropped findings and the reasons given, newest first."""
    from .learnt import render_memories

    memories = with_service(lambda service: service.memory.listing(repo))
    if format_name == "json":
        write(json.dumps({"memories": [memory.model_dump(mode="json") for memory in memories]}, indent=2) + "\n")
    elif memories:
        write_markdown(render_memories(memories))
    else:
        note("Nothing is remembered: a finding is, once you drop it with `prgate revise ID --drop F1`.")


def forget(memory_id: Annotated[int, typer.Argument(metavar="ID", help="From `prgate memory list`.")]) -> None:
    """Forget a dropped finding, so that reviews may raise it again."""
    memory = with_service(lambda service: service.memory.forget(memory_id))
    note(f"Forgot memory {memory.id} of {memory.repo}: {memory.finding.title}")
