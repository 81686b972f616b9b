extern "C" int imported(int value) {
    return value + 1;
}
