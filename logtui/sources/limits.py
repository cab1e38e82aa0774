"""How much input is taken. Each limit is well above what real jobs produce."""

# What one archive or download may expand to, unless `--max-size` says otherwise.
MAX_EXPANDED_BYTES = 8 * 1024**3
# In one folder or archive: 16,384 ranks with three files each still fit.
MAX_FILES = 50_000
# Layers of packing. A gzipped log in a .tar.gz in an artifact's ZIP has four.
MAX_NESTING = 6
# Private copies of followed files, in all. Copying this much delays the first screen by 20 ms.
MAX_COPIED_BYTES = 32 * 1024**2
# Files held open at once, if the process may have three times as many descriptors. A followed file
# that is held open outlasts its deletion. `select` takes no descriptor above 1,023.
MAX_OPEN_FILES, MAX_OPEN_FOLLOWED_FILES = 16, 512
# Folders held open, so that their files can be found after they are renamed.
MAX_OPEN_FOLDERS = 8


def readable_size(size: float) -> str:
    for unit in ("bytes", "KB", "MB", "GB"):
        if size < 1024 or unit == "GB":
            break
        size /= 1024
    return f"{size:.1f}".removesuffix(".0") + f" {unit}"
