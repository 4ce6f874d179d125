"""Set-dependent aggregation: how the options on offer change what people choose.

Names are imported on first use, so that `import sda_core` does not wait for torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
