"""The table's pieces of work. Each module's `contests` sets buoylab beside its peers."""

WORKS = ("heights", "fft_frames", "frame_loops")
