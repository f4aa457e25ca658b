import typer

from nlp.console import run_command
from nlp.retrain.command import retrain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(retrain)
run_command(lambda arguments: app(arguments, prog_name="python -m nlp.retrain"))
