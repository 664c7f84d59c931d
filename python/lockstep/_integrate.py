"""Integrals and expectations, of formula text or of a function."""
from __future__ import annotations

import inspect
import io
import textwrap
from typing import Any, Callable, Mapping

import numpy as np

from ._arrays import as_array
from ._commands import Result
from ._distributions import Distribution
from ._errors import diagnostic_of
from ._frontend import numbers
from ._frontend.translator import Translator
from ._frontend.values import Scalar, Unsupported, Vector, describe
from ._frontend.writer import Writer
from ._function import Compiled
from ._jobs import as_text, jobs, run_job

_MAX_OUTPUTS = 32


class Study(Result):
    """The result of integrate. `report` is its page of HTML, which Jupyter shows."""

    def __init__(self, fields: Mapping[str, Any], report: str) -> None:
        super().__init__(fields)
        self.report = report

    def _repr_html_(self) -> str:
        return self.report[self.report.index("<style>"):self.report.rindex("</article>")] + "</article>"


def _declaration(name: str, value: Any) -> str:
    if isinstance(value, Distribution):
        parameters = value.parameters
        if value.name == "resample" and isinstance(parameters[0], np.ndarray):
            parameters = (repr(parameters[0].tolist()),)
        return f"{name}{'' if value.size is None else f'[{value.size}]'}~{value.name}({as_text(parameters)})"
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return f"{name}=[{as_text(as_array(value))}]"
    if isinstance(value, (tuple, list)) and len(value) == 2:
        return f"{name}=({value[0]})..({value[1]})"
    if not isinstance(value, (int, float, np.integer, np.floating, str)):
        raise TypeError(
            f"{name} must be an interval such as (0, 1), a distribution such as normal(0, 1), or a number, "
            "or NumPy's vector of constants"
        )
    return f"{name}={value}"


def _translate(f: Callable[..., Any], variables: dict[str, Any], options: dict[str, Any], w: Writer) -> dict[str, str]:
    """Returns the text of each output by its name. A lone one's name is empty."""
    function, t = Compiled(f), Translator(w, {})

    def symbol(name: str) -> Any:
        if name not in variables and options.get(name) is not None and not np.array_equal(options[name], []):
            raise TypeError(f"{name} is an option of integrate; give the parameter of {function.__name__} another name")
        value = variables[name] if name in variables else function._parameters[name].default
        if name not in variables and value is function._parameters[name].empty:
            raise TypeError(
                f"{function.__name__} has the parameter {name}; give it an interval, a distribution or a value"
            )
        if name not in variables:
            return t.lift(value)
        if isinstance(value, (int, np.integer)) and name not in np.atleast_1d(options.get("derivative") or []):
            if float(value) != int(value):
                raise ValueError(f"a constant is a float64, which cannot hold {name}={value}; write it in the function")
            return w.let(np.dtype("int64"), f"int64({name})")
        if isinstance(value, (Distribution, np.ndarray)) and value.size is not None:
            return Vector.of(w.let(w.real, f"{w.real.name}({name})"), value.size)
        return w.let(w.real, f"{w.real.name}({name})")

    result = t.translate(f, *(symbol(name) for name in function._parameters))
    values = result if isinstance(result, tuple) else (result,)
    if not 0 < len(values) <= _MAX_OUTPUTS or not all(isinstance(value, Scalar) for value in values):
        raise t.error(f"it must return one number, or up to {_MAX_OUTPUTS} of them, and returns {describe(result)}")
    names = _names_of(result, w, variables) if isinstance(result, tuple) else [""]
    try:
        return {name: numbers.real(numbers.convert(w, value, w.real)).text for name, value in zip(names, values)}
    except Unsupported as problem:
        raise t.error(str(problem)) from None


def _names_of(outputs: tuple[Scalar, ...], w: Writer, variables: Mapping[str, Any]) -> list[str]:
    """A named tuple's own; else those of the variables that are returned, if each has one; else y0, y1 and so on."""
    if hasattr(outputs, "_fields"):
        return list(outputs._fields)
    names = [w.users_names.get(output.text, "") for output in outputs]
    if len(set(names) - {"", *variables}) == len(names) and all(name.isascii() for name in names):
        return names
    stem = "y"
    while any(name.startswith(stem) and name[len(stem):].isdigit() for name in variables):
        stem += "_"
    return [f"{stem}{place}" for place in range(len(outputs))]


def _source_as_comment(f: Callable[..., Any]) -> str:
    """For the report's reader, who cannot follow the translation. A lambda has no lines of its own."""
    try:
        source = "" if f.__name__ == "<lambda>" else textwrap.dedent(inspect.getsource(f))
    except (AttributeError, OSError, TypeError):
        source = ""
    lines = source.replace("'''", '"""').expandtabs().splitlines()  # those quotes would end a model file's formula
    text = "".join(f"# {''.join(filter(str.isprintable, line))}\n" for line in lines)
    return text and f"{text}# That function, as Lockstep has translated it:\n"


def _run_function(
    w: Writer, outputs: Mapping[str, str], comment: str, run: Callable[[str | None, str | None], Study]
) -> Study:
    """A check that fails makes the sample NaN, which ends the run. It is that check, if it can also make it inf."""

    def run_with(infinite: int) -> Study:
        texts: dict[str, str] = {
            name: w.text(output, lambda number: f"{w.real.name}({'inf' if number == infinite else 'nan'})")
            for name, output in outputs.items()
        }
        first = next(iter(texts))
        texts[first] = comment + texts[first]
        if "" in texts:
            return run(texts[""], None)
        return run(None, "[outputs]\n" + "".join(f"'{name}' = '''\n{text}'''\n" for name, text in texts.items()))

    try:
        return run_with(0)
    except ValueError as error:
        for number, check in enumerate(w.checks if diagnostic_of(error).kind == "nan" else [], 1):
            try:
                run_with(number)
            except ValueError as other:
                if diagnostic_of(other).kind == "infinite":
                    raise check.error() from None
        raise


def _sweeps(sweep: Any) -> list[str]:
    if isinstance(sweep, Mapping):
        return [f"{name}={as_text(np.atleast_1d(values))}" for name, values in sweep.items()]
    return [sweep] if isinstance(sweep, str) else list(sweep or ())


def _correlations(given: Any, variables: Mapping[str, Any]) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{as_text(pair)}={coefficient}" for pair, coefficient in given.items()]
    if given is None or isinstance(given, str) or (isinstance(given, list) and all(isinstance(x, str) for x in given)):
        return [given] if isinstance(given, str) else given or []
    names = [name for name, value in variables.items() if isinstance(value, Distribution) and value.size is None]
    if hasattr(given, "columns"):  # a DataFrame
        names = list(given.columns)
        given = given.loc[names]
    matrix, count = np.asarray(given, float), len(names)
    if matrix.shape != (count, count):
        raise ValueError(f"correlate= needs a row and a column for each of {', '.join(names)}, and is {matrix.shape}")
    if not np.allclose(matrix, matrix.T, 0, 1e-12) or not np.allclose(matrix.diagonal(), 1, 0, 1e-12):
        raise ValueError("correlate= must be symmetric, with ones on its diagonal; is this a covariance matrix?")
    return [f"{names[i]},{names[j]}={float(matrix[i, j])}" for j in range(count) for i in range(j) if matrix[i, j]]


def _labels(given: Any) -> Any:
    return [f"{name}={text}" for name, text in given.items()] if isinstance(given, Mapping) else given


def integrate(f: str | Callable[..., Any] | None = None, /, **keywords: Any) -> Study:
    """`lockstep mc`: integrate(f, x=(0, 1), z=normal(0, 1), k=2.5, rel_tol=1e-4).estimate.

    `f` is formula text, or a function whose parameters are the variables; model="file.toml" takes its place. A pair is
    an interval to integrate over, a distribution is averaged over, and a number or NumPy's vector is a constant. A
    function may return a tuple or a dictionary of outputs.

    The command's options are keywords too, with sweep={"k": [1, 2]}, unit={"x": "mm"} and correlate={("x", "z"): 0.6}.
    `correlate` may also be a matrix over the scalar distributions, in their order. With keep_values=True, `values` has
    the samples.
    """
    names = {name for name, row in jobs()["mc"].items() if not row["positional"]} | {"keep_values"}
    options = {name: value for name, value in keywords.items() if name in names}
    variables = {name: value for name, value in keywords.items() if name not in names}
    options["sweep"] = _sweeps(options.get("sweep"))
    options["correlate"] = _correlations(options.get("correlate"), variables)
    options.update({name: _labels(options.get(name)) for name in ("unit", "description")})
    if isinstance(options.get("derivative"), tuple):
        options["derivative"] = list(options["derivative"])
    files = ["report.html", *(["values.npy"] if options.pop("keep_values", False) else [])]
    if (f is None) == (options.get("model") is None):
        raise TypeError("integrate takes either a formula or a function, or model=")

    def run(text: str | None, model: str | None = None) -> Study:
        declarations = [_declaration(name, value) for name, value in variables.items()]
        settings = {**options, "formula": text, "variable": declarations, **({"model": "-"} if model else {})}
        fields, (report, *samples) = run_job("mc", settings, files, model.encode() if model else None)
        fields.update({"values": np.load(io.BytesIO(each)) for each in samples})
        return Study(fields, report.decode(errors="replace"))

    if not callable(f):
        return run(f)
    swept = {each.partition("=")[0].strip(): 0.0 for each in options["sweep"]}
    w = Writer(options.get("precision", "double"))
    w.is_model = True
    return _run_function(w, _translate(f, {**variables, **swept}, options, w), _source_as_comment(f), run)
