// What the test programs share.
#pragma once

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include <butai/core.h>

#define CHECK(...) \
    ((__VA_ARGS__) ? void() \
                   : (std::fprintf(stderr, "%s:%d: %s\nlast error: %s\n", __FILE__, __LINE__, #__VA_ARGS__, \
                                   butai_error_message()), \
                      std::_Exit(1)))
#define OK(...) CHECK((__VA_ARGS__) == BUTAI_OK)
#define FAILS(code, words, ...) CHECK((__VA_ARGS__) == BUTAI_ERROR_##code && std::strstr(butai_error_message(), words))

// The copy of examples/game that the program may change.
inline std::string game;

inline bool has(const std::string &text, const char *words) { return text.find(words) != std::string::npos; }
inline bool near(double a, double b) { return std::abs(a - b) < 1e-4; }

inline void save(const std::string &name, const std::string &content) {
    std::FILE *file = std::fopen((game + "/Assets/" + name).c_str(), "wb");
    CHECK(file && std::fwrite(content.data(), 1, content.size(), file) == content.size() && !std::fclose(file));
}

// A deadlock ends the program by a signal.
inline void begin(char **arguments) {
    game = arguments[1];
    alarm(120);
}

inline void finish() {
    CHECK(butai_handle_count() == 0);
    std::puts("passed");
}
