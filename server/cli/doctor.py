"""The command that says what to mend."""

import typer

from .exits import Exit
from .streams import write


def register(app: typer.Typer) -> None:
    app.command()(doctor)


def doctor() -> None:
    """Check the settings, git, database, token and key.

    It uses the network only to try a credential that is set, spends nothing, and prints no secret.
    Having no token or no key is not a failure.
    """
    import anyio

    from .checks import run_checks

    outcomes = anyio.run(run_checks)
    write("".join(f"{outcome.state:<5} {outcome.subject:<14} {outcome.detail}\n" for outcome in outcomes))
    if any(outcome.state == "FAIL" for outcome in outcomes):
        raise typer.Exit(Exit.FAILED)
