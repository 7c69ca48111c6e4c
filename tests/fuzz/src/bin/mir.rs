#![no_main]

spillscope_fuzz::target!(MIR);
