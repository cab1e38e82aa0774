"""logtui against lnav, toolong and less. See docs/performance.md."""
