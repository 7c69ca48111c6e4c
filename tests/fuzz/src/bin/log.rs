#![no_main]

spillscope_fuzz::target!(LOG);
