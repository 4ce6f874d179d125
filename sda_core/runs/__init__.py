"""Work kept on disk: a job is a process, a run is a folder."""
