"""Lines written in each logger's format. « and » mark what is hidden."""

import pytest

from logtui.query.rows.logger_prefix import logger_prefix


@pytest.mark.parametrize(
    ("marked", "level"),
    [
        ("«INFO 04-12 09:15:02 server.py:88] »ready", ""),
        ("«(Worker pid=4414) ERROR 04-12 09:15:02 [core.py:88] »  File 'a.py'", "E"),
        ("«(Server pid=7) (Worker pid=8, ip=192.0.2.1) »ready", ""),
        ("«2026-04-12 09:15:02,118 - shop.cart - WARNING - »low stock", "W"),
        ("«[2026-04-12 09:15:02,118] [CRITICAL] [fit.py:88:main] »no tiles", "E"),
        ("«W0412 09:15:02.118000 4411 fit.py:88] »slow", "W"),
        ("[rank3]:«[E412 09:15:02.118 socket.cpp:209] »[c10d] refused", "E"),
        ("«09:15:02.118 [main] WARN  com.shop.Cart - »empty", "W"),
        ("«2026-04-12 09:15:02.118 ERROR 77 --- [   main] c.s.Cart    : »empty", "E"),
        ("«2026-04-12T09:15:02Z\tINFO\t»ready", ""),
        ("«WARNING:shop.cart:»empty", "W"),
        ("«09:15:02 INFO - »ERROR: the message's own level stays", ""),
        ("«[09:15:02] »src/cart.c:12: error: so does its place", ""),
        ("«2026-04-12 09:15:02 »[rank 3] INFO and a rank", ""),
        ("«2026-04-12 09:15:02 »step 5 took 00:00:03 ", ""),
        ("«»[ERROR] /src/Cart.java:[12,3] no clock", ""),
        ("«»finished at 09:15:02 with ERROR 5", ""),
        ("«»2026-04-12 09:15:02", ""),
    ],
)
def test_what_is_hidden(marked, level):
    text = marked.replace("«", "").replace("»", "")
    assert logger_prefix(text, in_gutter=False) == (marked.index("«"), marked.index("»") - 1, level)
