"""Options that are made from the declarations of `Experiment`."""

import functools
import inspect
import types
import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from tclf.base.errors import InputError
from tclf.cli import options
from tclf.workflows.experiment import AXES, Command, settings_of

_READING = {
    "text": options.Text,
    "label": options.Label,
    "label_separator": options.LabelSeparator,
    "sheet": options.Sheet,
    "encoding": options.Encoding,
    "delimiter": options.Delimiter,
    "header": options.Header,
}
_TYPED_OTHERWISE = {
    "stop_words": Path,
    "order": str,
    **dict.fromkeys(["predictions", "label_map", "grid"], list[str]),
}
_LISTS = ("features", "ngrams", "pipelines", *AXES)
Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def with_settings(command: Command) -> Decorator:
    """Gives the command an option for each setting, and those that were used as `settings`."""
    return _gathering("settings", dict(_setting_options(command)))


def with_reading(function: Callable[..., None]) -> Callable[..., None]:
    """Gives the command the options of `tclf.read`, and those that were used as `reading`."""
    return _gathering("reading", _READING)(function)


def tuning(tune: bool, also: str | None, only: str | None = None) -> dict[str, str]:
    """The `tune` setting, if its options give one."""
    if only and (tune or also):
        raise InputError("Give --tune-only without --tune or --tune-also.")
    if tune or also:
        return {"tune": f"classifier,{also or ''}"}
    return {"tune": only} if only else {}


def _gathering(parameter: str, annotations: dict[str, Any]) -> Decorator:
    """Puts these options in the place of a parameter, which gets the given ones as a dict."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(function)
        def command(**arguments: Any) -> None:
            given = {name: arguments.pop(name) for name in annotations}
            used = {name: value for name, value in given.items() if value is not None}
            function(**arguments, **{parameter: used})

        parameters = []
        for one in inspect.signature(function).parameters.values():
            if one.name == parameter:
                parameters += [
                    inspect.Parameter(name, one.kind, default=None, annotation=annotation)
                    for name, annotation in annotations.items()
                ]
            else:
                parameters.append(one)
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {one.name: one.annotation for one in parameters}
        return command

    return decorate


def _setting_options(command: Command) -> Iterator[tuple[str, Any]]:
    for name, setting in settings_of(command).items():
        if setting.option == "":
            continue
        flag = "--" + (setting.option or name).replace("_", "-")
        kind: Any = _TYPED_OTHERWISE.get(setting.name) or _plain_type(setting.annotation)
        shown = setting.help
        if kind is not bool and setting.default is not None:
            shown = f"{shown}  [default: {setting.default}]".strip()
        # The flag of a setting that is on by default turns it off.
        callback = _turn_off if setting.default is True else None
        takes_a_list = command == "compare" and (setting.singular or setting.name in _LISTS)
        metavar = f"{setting.metavar},..." if takes_a_list else setting.metavar
        option = Option(flag, metavar=metavar, help=shown, callback=callback)
        yield name, Annotated[kind | None, option]


def _turn_off(given: bool | None) -> bool | None:
    return False if given else None


def _plain_type(annotation: Any) -> Any:
    """What Typer parses: the engine checks the rest."""
    origin = typing.get_origin(annotation)
    if origin in (Annotated, typing.Union, types.UnionType):
        return _plain_type(typing.get_args(annotation)[0])
    return str if annotation is Any else annotation
