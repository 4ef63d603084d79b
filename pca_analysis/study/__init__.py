"""The whole pipeline, changes to a study, and the files that store one."""
