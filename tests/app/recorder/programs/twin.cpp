// hardships.cpp has a static function of the same name.

[[gnu::noinline]] static void twin() {
    asm volatile("nop");
}

void callOtherTwin() {
    twin();
}
