using System;
using System.Runtime.InteropServices;

namespace Butai.Replay
{
    // The functions of recorder.h and player.h. A handle is a struct of one 64-bit number, which every supported
    // platform passes as it does the number. All types are blittable and nothing calls back, so IL2CPP needs no help.
    internal static unsafe class Native
    {
#if (UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "butai_c";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr butai_error_message();
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr butai_error_hint();
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_release(ulong id);
        [DllImport(Library, CallingConvention = C)]
        public static extern nuint butai_handle_count();
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_guid_format(AssetGuid* guid, byte* text);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_guid_parse(byte* text, AssetGuid* guid);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_patch_set(ObjectId id, byte* path, byte* before, byte* after, ulong* patch);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_patch_changes(ulong patch, void* changes, nuint capacity, nuint* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_patch_values(
            ulong patch, nuint change, NativeProperty* values, nuint capacity, nuint* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_create(byte* path, NativeOptions* options, ulong* recorder);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_rolling(double seconds, NativeOptions* options, ulong* recorder);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_is_due(ulong recorder, double time, int* isDue);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_frame(
            ulong recorder, double time, ObjectId* ids, ReplayPose* poses, nuint count, int* kept);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_set_name(ulong recorder, ObjectId id, byte* name);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_set_role(ulong recorder, ObjectId id, int role);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_set_scene(ulong recorder, byte* scene);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_set_note(ulong recorder, byte* key, byte* text);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_spawn(ulong recorder, double time, ObjectId id, AssetGuid* asset);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_despawn(ulong recorder, double time, ObjectId id);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_teleport(ulong recorder, double time, ObjectId id);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_patch(ulong recorder, double time, ulong patch);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_input(ulong recorder, double time, byte* channel, ReplayInput* value);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_marker(ulong recorder, double time, byte* text);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_pause(ulong recorder, double time);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_resume(ulong recorder, double time);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_flush(ulong recorder, ulong* pending);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_save(ulong recorder, byte* path, ulong* pending);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_recent(ulong recorder, ulong* pending);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_status(ulong recorder, RecorderStatus* report);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_check(ulong recorder);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_recorder_stop(ulong recorder);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_pending_is_done(ulong pending, int* isDone);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_pending_wait(ulong pending);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_pending_player(ulong pending, ulong* player);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_open(byte* path, ulong* player);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_from_bytes(byte* bytes, nuint length, ulong* player);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_refresh(ulong player, int* hasGrown);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_info(ulong player, RecordingInfo* info);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_warnings(ulong player, void* warnings, nuint capacity, nuint* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_set_chunk_limit(ulong player, nuint bytes);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_clock(ulong player, NativeClock* clock);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_seek(ulong player, double time);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_seek_fraction(ulong player, double fraction);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_set_speed(ulong player, double speed);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_set_looping(ulong player, int isLooping);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_set_paused(ulong player, int isPaused);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_set_skips_pauses(ulong player, int skipsPauses);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_advance(ulong player, double seconds, ulong* events);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_step(ulong player, long frames, ulong* events);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_events_between(ulong player, double from, double to, ulong* events);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_bind(ulong player, ObjectId recorded, ObjectId target);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_unbind(ulong player, ObjectId recorded);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_clear_bindings(ulong player);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_player_state(ulong player, ulong* state);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_replay_events_list(ulong events, void* items, nuint capacity, nuint* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_replay_events_patch(ulong events, nuint index, ulong* patch);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_replay_state_frame(ulong state, NativeFrame* frame);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_replay_state_spawned(ulong state, void* spawned, nuint capacity, nuint* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_replay_state_inputs(ulong state, void* channels, nuint capacity, nuint* count);
        [DllImport(Library, CallingConvention = C)]
        public static extern int butai_replay_state_patch(ulong state, ulong* patch);
    }
}
