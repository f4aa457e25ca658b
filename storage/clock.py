"""A time that is safe to delete by. One start with a wrong clock must not empty the log."""

import time

from sqlalchemy import Connection, delete, insert, select, update

from storage.tables import counters, turns

_BELIEVED, _DOUBTED = "clock", "clock doubted"
_LONGEST_PAUSE = 7 * 86400  # a larger step ahead is believed only once the clock has kept to it


def trusted_time(connection: Connection) -> float:
    now, names = int(time.time()), counters.c.name.in_((_BELIEVED, _DOUBTED))
    saved = {row.name: row.value for row in connection.execute(select(counters).where(names))}
    believed, doubted = saved.get(_BELIEVED, now), saved.get(_DOUBTED)
    if doubted and now >= doubted + _LONGEST_PAUSE:
        believed, doubted = doubted + _LONGEST_PAUSE, None
    elif doubted and now < doubted - _LONGEST_PAUSE:
        # The clock is back, and what was logged meanwhile would be kept too long.
        connection.execute(update(turns).where(turns.c.at >= doubted).values(at=believed))
        doubted = None
    if now <= believed + _LONGEST_PAUSE:
        believed, doubted = max(believed, now), None
    else:
        doubted = doubted or now
    connection.execute(delete(counters).where(names))
    connection.execute(insert(counters).values(name=_BELIEVED, value=believed))
    if doubted:
        connection.execute(insert(counters).values(name=_DOUBTED, value=doubted))
    return float(min(now, believed))
