"""What fills a session."""

from dataclasses import dataclass

from ..home import Home
from ..host import prompt_parts
from ..host.database import Database
from ..text.transcript import tokens
from .weight import Weight


@dataclass(frozen=True)
class Contents:
    """A reading's tokens by what they are spent on. The parts are estimates, and add up to the reading."""

    system_prompt: int
    tools: int  # their definitions
    conversation: int
    tool_output: int  # with the calls that asked for it


def contents_of(home: Home, database: Database, weight: Weight) -> Contents:
    """Divide the reading of `weight`, from the databases alone.

    Hermes stores no tool definitions, so they are what the system prompt leaves of a request's overhead.
    """
    used, prompt = weight.reading.used, tokens(prompt_parts.system_prompt(database, weight.session))
    said = output = 0
    for words, of_tools in prompt_parts.live_parts(database, weight.session.id):
        said, output = said + tokens(words), output + tokens(of_tools)
    overhead = min(weight.overhead, used) if said + output else used
    if weight.is_counted and prompt:  # the provider counted it, even where no overhead was learned
        overhead = max(overhead, min(prompt, used * prompt // (prompt + said + output)))
    prompt, messages = min(prompt, overhead), used - overhead
    output = messages * output // max(said + output, 1)
    return Contents(prompt, overhead - prompt, messages - output, output)
