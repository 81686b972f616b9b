// The least that any timing hooks can do: read the time stamp counter on the way in and on the way out.

extern "C" void __cyg_profile_func_enter(void* /*function*/, void* /*site*/) {
    asm volatile("rdtsc" ::: "rax", "rdx");
}

extern "C" void __cyg_profile_func_exit(void* /*function*/, void* /*site*/) {
    asm volatile("rdtsc" ::: "rax", "rdx");
}
