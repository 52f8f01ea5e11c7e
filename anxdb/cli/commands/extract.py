"""Computing features, and checking them."""

import click

from anxdb.cli.app import cli, format_option, open_study, worker_options

_TOTALS = """
select
    count(*) as activities, count(*) filter (windows = 0) as short, coalesce(sum(windows), 0) as windows,
    sum(columns('.*_windows'))
from extractions where relation = {relation} and not stale
"""
_WARNINGS = """
select a.participant, a.activity, e.warning
from extractions e join activities a using (activity_id)
where relation = {relation} and not stale and e.warning is not null
order by activity_id
"""
MOST_WARNINGS = 10


@cli.command("extract")
@click.argument("recipe_name", metavar="[RECIPE]", default="default")
@worker_options
def extract_command(recipe_name: str, jobs: int | None, scheduler: str | None) -> None:
    """Cut activities into windows and compute their features.

    Only what is missing or stale is computed. RECIPE is default, paper, dense, one of the study's own in
    pipelines/features, or a path. The default recipe fills the relation features; dense fills
    features_dense, and so on.

    \b
    Example:
      anxdb extract
      anxdb extract dense --jobs 4
    """
    from anxdb.db.catalog import sql_text
    from anxdb.db.query import fetch_rows, snapshot
    from anxdb.features.definitions import MODALITIES
    from anxdb.features.recipe import FeatureRecipe
    from anxdb.parallel import Workers
    from anxdb.stages.extract import extract

    study = open_study()
    recipe = FeatureRecipe.load(recipe_name, study.root)
    computed = extract(study, recipe, Workers(jobs, scheduler))

    queries = [query.format(relation=sql_text(recipe.relation)) for query in (_TOTALS, _WARNINGS)]
    with snapshot(study, *queries) as duck:
        (totals,), warnings = (fetch_rows(duck, query) for query in queries)
    if not totals["activities"]:
        click.echo("Nothing to extract: no activity has a recording yet. See: anxdb status")
        return
    click.echo(
        f"Extracted {_activities(computed)}." if computed else "Nothing to extract: all is up to date."
    )
    click.echo(
        f"{recipe.relation} has {totals['windows']:,} windows of {_activities(totals['activities'])}: "
        + ", ".join(
            f"{totals[f'{name}_windows']:,} with usable {each.title}" for name, each in MODALITIES.items()
        )
        + "."
    )
    if totals["short"]:
        click.echo(f"Too short for a {recipe.window:g} s window: {_activities(totals['short'])}.", err=True)
    for row in warnings[:MOST_WARNINGS]:
        click.echo(f"{row['participant']}, {row['activity']}: {row['warning']}", err=True)
    if len(warnings) > MOST_WARNINGS:
        click.echo(
            f"{len(warnings) - MOST_WARNINGS:,} more warnings are in the relation extractions.", err=True
        )


@cli.command("verify")
@click.argument("recipe_name", metavar="[RECIPE]", default="default")
@click.option(
    "--windows", type=click.IntRange(1, 10**9), default=50, show_default=True, help="The sample's size."
)
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), help="Repeats a sample. Default: a new one.")
@format_option
def verify_command(recipe_name: str, windows: int, seed: int | None, output_format: str) -> None:
    """Recompute a random sample of stored windows with NeuroKit.

    Prints the largest difference for each HRV feature, and in how many windows only one side has a value.
    Fails if any feature differs by more than 1e-6.

    \b
    Example:
      anxdb verify --windows 200
    """
    import random
    from dataclasses import asdict

    from anxdb.cli.output import print_rows
    from anxdb.features.recipe import FeatureRecipe
    from anxdb.stages.verify import TOLERANCE, verify

    study = open_study()
    seed = random.randrange(1_000_000) if seed is None else seed
    agreements = verify(study, FeatureRecipe.load(recipe_name, study.root), windows, seed)
    print_rows([asdict(each) for each in agreements], output_format)
    sample = f"in {agreements[0].windows:,} windows (--seed {seed})"
    if wrong := [each.feature for each in agreements if not each.holds]:
        raise click.ClickException(
            f"Not equal to NeuroKit's {sample}: {', '.join(wrong)}. Look for damage with: anxdb check"
        )
    click.echo(f"All {len(agreements)} features are within {TOLERANCE:g} of NeuroKit's {sample}.", err=True)


def _activities(count: int) -> str:
    return f"{count:,} {'activity' if count == 1 else 'activities'}"
