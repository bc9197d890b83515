"""Downloads, here from ``file:`` addresses."""

from tests.parity.table import Raises

_PUBLISH = """
import hashlib, pathlib, tempfile
keep = tempfile.TemporaryDirectory()
folder = pathlib.Path(keep.name)
torch.save({"w": ints(5, 3)}, folder / "w-00.pt")
url, data = (folder / "w-00.pt").as_uri(), (folder / "w-00.pt").read_bytes()
"""
_LOAD = "torch.hub.load_state_dict_from_url(url, str(folder / 'cache'), progress=False{})"
_DOWNLOAD = "torch.hub.download_url_to_file(url, str(folder / 'copy'), {}, False)"

TABLE = {
    "hub.load": [Raises(TypeError, "torch.hub.load('weights.pth')")],  # more in test_models.py
    "hub.get_dir": ["torch.hub.get_dir()"],
    "hub.set_dir": [
        """
        from unittest import mock
        with mock.patch.dict(vars(torch.hub)):
            torch.hub.set_dir("~/weights")
            chosen = torch.hub.get_dir()
        chosen
        """
    ],
    "hub.download_url_to_file": [
        _PUBLISH
        + _DOWNLOAD.format("hashlib.sha256(data).hexdigest()[:8]")
        + "\n(folder / 'copy').read_bytes() == data",
        Raises(RuntimeError, _PUBLISH + _DOWNLOAD.format("'00000000'")),
        Raises(OSError, _PUBLISH + "url += 'x'\n" + _DOWNLOAD.format(None)),
    ],
    "hub.load_state_dict_from_url": [
        _PUBLISH + _LOAD.format(", file_name='mine'") + ", (folder / 'cache/mine').exists()",
        Raises(RuntimeError, _PUBLISH + _LOAD.format(", check_hash=True, file_name='w-00000.pt'")),
    ],
}
