//! Pass logs, assembly and pairs of files, turned into traces.
