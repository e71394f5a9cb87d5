"""The library's errors. Each is also the built-in exception that Python code would expect."""

__all__ = [
    "BuildError", "Cancelled", "CheckError", "DeviceError", "Error", "InputError", "InputIndexError",
    "InputOverflowError", "InputTypeError", "OutOfMemoryError", "UnsupportedError",
]  # fmt: skip


class Error(Exception):
    """The base of all that polykern raises."""


class InputError(Error, ValueError):
    """The arguments or files are wrong."""


class InputTypeError(InputError, TypeError):
    """An array or an argument has a type that cannot be used there."""


class InputIndexError(InputError, IndexError):
    """An index or an axis is out of range."""


class InputOverflowError(InputError, OverflowError):
    """A number does not fit the type that it must take."""


class UnsupportedError(Error, RuntimeError):
    """The device is missing, or cannot do what was asked."""


class BuildError(Error, RuntimeError):
    """A kernel did not compile. The message holds the compiler's log."""


class OutOfMemoryError(Error, MemoryError):
    """The host or a device has too little memory."""


class DeviceError(Error, RuntimeError):
    """A driver failed, or the device cannot be used after a fork."""


class CheckError(Error, RuntimeError):
    """A kernel wrote outside its buffer."""


class Cancelled(Error):
    """Ctrl-C stopped the work. Callers see the KeyboardInterrupt that follows."""


for _name in __all__:
    globals()[_name].__module__ = "polykern"  # for tracebacks
