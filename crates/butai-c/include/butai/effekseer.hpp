// Effekseer as a kind of instance. This header is optional: compile it against your own copy of Effekseer.
//
//     auto effects = butai::EffekseerEffects::create(assets, effekseer_manager).value();
//     auto laser = effects.emit("laser").value();
//     laser.set_position(0, 1, 0);
//     effects.update(seconds); // This updates the Effekseer manager too. Then draw that as usual.
//
// Give the Effekseer manager its renderers and loaders first. The loaders are handed bytes from Butai, and never a
// path. Open the assets in the axes that the Effekseer manager uses: transforms are passed on as they are.
#pragma once

#include <Effekseer.h>
#include <Effekseer/Effekseer.ResourceManager.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>

#include "data.hpp"
#include "instances.hpp"

namespace butai {
namespace detail {

// The files of the effect that is being created.
struct EffekseerFiles {
    const EffekseerEffect &effect;
    std::vector<Error> &problems;

    // Hands a file's bytes to `decode`.
    template <class Decode>
    auto load(const char16_t *path, Decode decode) -> decltype(decode(nullptr, 0)) {
        std::vector<char> name(std::char_traits<char16_t>::length(path) * 3 + 8);
        Effekseer::ConvertUtf16ToUtf8(name.data(), int32_t(name.size()), path);
        Result<Bytes> file = effect.file(name.data());
        if (!file) return problems.push_back(file.error()), nullptr;
        if (file->length > 0 && file->length <= INT32_MAX) {
            auto resource = decode(file->data, int32_t(file->length));
            if (resource != nullptr) return resource;
        }
        problems.push_back(Error(std::string(name.data()) + ": Effekseer cannot read it", "export it again"));
        return nullptr;
    }
};

// Stands in for one of the game's loaders while it lives, and turns each path into bytes.
template <class Loader, class Resource>
class EffekseerDetour {
    using Cached = Effekseer::ResourceManager::CachedResources<Effekseer::RefPtr<Loader>, Resource>;

    struct Base : Loader {
        Effekseer::RefPtr<Loader> real;
        EffekseerFiles *files = nullptr;
    };
    struct ForTextures : Base {
        using Base::Load;
        Resource Load(const char16_t *path, Effekseer::TextureType type) override {
            bool mipmaps = Effekseer::TextureLoaderHelper::GetIsMipmapEnabled(path);
            return this->files->load(
                path, [&](const void *bytes, int32_t size) { return this->real->Load(bytes, size, type, mipmaps); });
        }
    };
    struct ForOthers : Base {
        using Base::Load;
        Resource Load(const char16_t *path) override {
            return this->files->load(path, [&](const void *bytes, int32_t size) {
                if constexpr (std::is_same_v<Loader, Effekseer::MaterialLoader>) {
                    return this->real->Load(bytes, size, Effekseer::MaterialFileType::Code);
                } else {
                    return this->real->Load(bytes, size);
                }
            });
        }
    };

    Cached &cached_;
    Effekseer::RefPtr<Loader> real_;
    bool was_caching_;

public:
    EffekseerDetour(Cached &cached, EffekseerFiles &files)
        : cached_(cached), real_(cached.GetLoader()), was_caching_(cached.GetIsCacheEnabled()) {
        if (real_ == nullptr) return;
        using Proxy = std::conditional_t<std::is_same_v<Loader, Effekseer::TextureLoader>, ForTextures, ForOthers>;
        auto proxy = Effekseer::MakeRefPtr<Proxy>();
        proxy->real = real_;
        proxy->files = &files;
        cached.SetLoader(proxy);
        // Its cache goes by relative path, so it would confuse two folders' files, and hide a reload.
        cached.SetIsCacheEnabled(false);
    }
    EffekseerDetour(const EffekseerDetour &) = delete;
    ~EffekseerDetour() {
        cached_.SetLoader(real_);
        cached_.SetIsCacheEnabled(was_caching_);
    }
};

template <class Loader, class Resource>
EffekseerDetour(Effekseer::ResourceManager::CachedResources<Effekseer::RefPtr<Loader>, Resource> &, EffekseerFiles &)
    -> EffekseerDetour<Loader, Resource>;

} // namespace detail

// One playing effect. `handle` serves for Effekseer's other setters; each run of a loop has a new one.
struct EffekseerState {
    struct Shared {
        EffekseerEffect data;
        Effekseer::EffectRef effect;
        double idle_seconds;
    };
    std::shared_ptr<Shared> shared;
    Effekseer::Handle handle;
};

class EffekseerKind : public Kind<EffekseerEffect, EffekseerState> {
public:
    // Turn this off if the game updates the Effekseer manager itself, by the same time.
    bool updates_effekseer = true;
    // How long an effect that nothing plays keeps its textures and so on.
    double keep_seconds = 30;

    explicit EffekseerKind(Effekseer::ManagerRef manager) : manager_(std::move(manager)) {}

    // The files that effects have had to do without since the last call. Such an effect still plays.
    std::vector<Error> take_problems() { return std::exchange(problems_, {}); }

    Result<State> start(const EffekseerEffect &data, const Parameters &parameters) override {
        auto known = effects_.find(data.data);
        if (known == effects_.end()) {
            Effekseer::EffectRef effect = create(data);
            if (effect == nullptr) return Error("Effekseer cannot read the effect", "export it for your version");
            known = effects_.emplace(data.data, new State::Shared{data, effect, 0}).first;
        }
        State state{known->second, -1};
        play(state, parameters, 0);
        if (state.handle < 0) return Error("Effekseer cannot play the effect", "give its manager more instances");
        return state;
    }

    double length(const State &state) noexcept override {
        int32_t frames = state.shared->effect->CalculateTerm().TermMax;
        return frames > 0 && frames < INT_MAX / 2 ? frames / rate : -1;
    }

    void apply(State &state, const Parameters &parameters, bool is_paused) noexcept override {
        manager_->SetMatrix(state.handle, matrix(parameters.transform));
        manager_->SetSpeed(state.handle, parameters.speed);
        manager_->SetPaused(state.handle, is_paused);
    }

    bool advance(State &state, const Parameters &, double, double) noexcept override {
        return manager_->Exists(state.handle);
    }

    void restart(State &state, const Parameters &parameters, double time) noexcept override {
        stop(state);
        play(state, parameters, time);
    }

    void stop(State &state) noexcept override { manager_->StopEffect(state.handle); }

    void updated(double seconds) noexcept override {
        if (updates_effekseer) manager_->Update(float(seconds * rate));
        for (auto it = effects_.begin(); it != effects_.end();) {
            double &idle = it->second->idle_seconds;
            idle = it->second.use_count() > 1 ? 0 : idle + seconds;
            it = idle > keep_seconds ? effects_.erase(it) : std::next(it);
        }
    }

private:
    // Effekseer counts in frames.
    static constexpr double rate = 60;
    // It reaches a later frame by simulating each one, and an endless effect may be hours old when it is reloaded.
    static constexpr double longest_skip = 60 * rate;

    Effekseer::ManagerRef manager_;
    // By the address of the bytes, which each entry keeps in memory.
    std::map<const void *, std::shared_ptr<State::Shared>> effects_;
    std::vector<Error> problems_;

    Effekseer::EffectRef create(const EffekseerEffect &data) {
        if (data.length > INT32_MAX) return nullptr;
        auto resources = manager_->GetSetting()->GetResourceManager();
        detail::EffekseerFiles files{data, problems_};
        detail::EffekseerDetour textures(resources->CachedTextures, files);
        detail::EffekseerDetour models(resources->CachedModels, files);
        detail::EffekseerDetour materials(resources->CachedMaterials, files);
        detail::EffekseerDetour curves(resources->CachedCurves, files);
        detail::EffekseerDetour sounds(resources->CachedSounds, files);
        return Effekseer::Effect::Create(manager_, data.data, int32_t(data.length));
    }

    void play(State &state, const Parameters &parameters, double time) {
        const float *at = parameters.transform.position;
        auto frame = int32_t((std::min)(std::round(time * rate), longest_skip));
        state.handle = manager_->Play(state.shared->effect, Effekseer::Vector3D(at[0], at[1], at[2]), frame);
        apply(state, parameters, false);
    }

    // Effekseer multiplies a row by a matrix, so each row is where an axis goes.
    static Effekseer::Matrix43 matrix(const butai_transform &transform) {
        auto [x, y, z, w] = transform.rotation;
        float n = 2 / (x * x + y * y + z * z + w * w);
        const float axes[3][3] = {{1 - n * (y * y + z * z), n * (x * y + z * w), n * (x * z - y * w)},
                                  {n * (x * y - z * w), 1 - n * (x * x + z * z), n * (y * z + x * w)},
                                  {n * (x * z + y * w), n * (y * z - x * w), 1 - n * (x * x + y * y)}};
        Effekseer::Matrix43 rows;
        for (int column = 0; column < 3; column++) {
            for (int row = 0; row < 3; row++) rows.Value[row][column] = axes[row][column] * transform.scale[row];
            rows.Value[3][column] = transform.position[column];
        }
        return rows;
    }
};

using EffekseerEffects = Manager<EffekseerKind>;

} // namespace butai
