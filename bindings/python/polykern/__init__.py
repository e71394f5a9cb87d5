"""Arrays and your own kernels on any CPU or GPU, through OpenCL, CUDA or OpenMP.

This namespace follows the Python array API standard, 2025.12. No driver starts until a device is asked for.
"""

import os as _os
from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

from . import _array, _core, _devices, _dtypes, _errors, _exchange
from ._array import *
from ._creation import *
from ._devices import *
from ._dtypes import *
from ._elementwise import *
from ._errors import *
from ._exchange import *
from ._fuse import *
from ._inspection import __array_namespace_info__ as __array_namespace_info__
from ._kernels import *
from ._manipulation import *
from ._products import *
from ._reductions import *
from ._results import *
from ._searching import *
from ._services import *
from ._workloads import *

__version__: str = _core.version
__array_api_version__ = "2025.12"
newaxis = None

_core.install(_array.Array, _exchange.as_operand, _devices.default_device, _dtypes.BY_NUMBER, _errors)
_os.register_at_fork(after_in_child=_core.note_fork)
