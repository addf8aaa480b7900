"""The verdict: whether a loop, in a scene, behaves as its reference does.

`rule.judge` is the one place that gives it. It combines the body's small motions about its rest in
calm water (the growth rate, and `release`) with the scene's own run (`faults`), whose `sizes` are
compared with those of the scene's `references`.

The thresholds are in `faults` and `release`. They scale with what is visible and with the body's
clearance, which `_solve/traits.py` defines. A motion that nothing rights is left out of every size:
the roll of a body whose outline is round to within 10%, whatever its facets, and the depth of a
neutrally buoyant body.
"""
