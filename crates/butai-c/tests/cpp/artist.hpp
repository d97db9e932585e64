// A client of the live link, on a loopback socket.
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>

#include "check.hpp"

struct Artist {
    int connection = socket(AF_INET, SOCK_STREAM, 0);

    explicit Artist(uint32_t port) {
        sockaddr_in address{};
        address.sin_family = AF_INET, address.sin_port = htons(uint16_t(port));
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        CHECK(!connect(connection, reinterpret_cast<sockaddr *>(&address), sizeof address));
        put("BUTAILNK\1\0\0\0", 12);
        say(R"({"type": "hello", "client": "Chisel", "token": "key"})");
        CHECK(has(take(12), "BUTAILNK"));
    }
    ~Artist() { close(connection); }

    void put(const void *bytes, size_t length) {
        CHECK(!length || write(connection, bytes, length) == ssize_t(length));
    }
    void say(const std::string &head, const void *body = nullptr, size_t length = 0) {
        uint32_t lengths[] = {uint32_t(head.size()), uint32_t(length)};
        put(lengths, 8), put(head.data(), head.size()), put(body, length);
    }
    std::string take(size_t length) {
        std::string bytes(length, 0);
        CHECK(!length || recv(connection, bytes.data(), length, MSG_WAITALL) == ssize_t(length));
        return bytes;
    }
    // The next message's head, followed by its body.
    std::string hear() {
        uint32_t lengths[2];
        std::memcpy(lengths, take(8).data(), 8);
        return take(lengths[0] + lengths[1]);
    }
};

inline void send_scene(Artist &artist) {
    const float points[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    const uint32_t corners[] = {0, 1, 2};
    artist.say(R"({"type": "array", "name": "p"})", points, sizeof points);
    artist.say(R"({"type": "array", "name": "i"})", corners, sizeof corners);
    artist.say(R"({"type": "update", "number": 1, "complete": true, "document": "sail.ma", "time": {"frame": 12},
        "space": {"up": "y", "forward": "+z", "left_handed": false, "metres_per_unit": 1},
        "settings": {"sky": "night", "exposure": 1.5},
        "meshes": {"m": {"positions": "p", "corners": "i", "triangles": "i", "slots": 2}},
        "textures": {"t": {"path": "Assets/hero.png", "wrap": ["clamp", "repeat"]}},
        "materials": {"c": {"name": "Cloth", "roughness": 0.25, "maps": {"base": {"texture": "t"}}}},
        "nodes": {"n": {"name": "Sail", "mesh": "m", "materials": ["c"], "components": {"Rope": {"length": 2.5}},
                        "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1]}}})");
}
