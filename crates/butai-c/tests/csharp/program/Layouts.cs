using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;
using Butai.Replay;

// Turns the core's structs, enums and imports into assertions, which a C++ compiler checks against the headers.
static class Layouts
{
    const string Prelude = @"#include <butai/butai.h>
#include <type_traits>
template <class T> constexpr char sort = std::is_floating_point_v<T> ? 'f' : std::is_pointer_v<T> ? 'p' : 'i';
template <class T> constexpr size_t target() {
    if constexpr (std::is_pointer_v<T>) return sizeof(std::remove_pointer_t<T>); else return 0;
}
struct Part { char sort; size_t size, target; };
template <class T> constexpr bool is(Part it) {
    return sort<T> == it.sort && sizeof(T) == it.size && (!it.target || target<T>() == it.target);
}
template <class R, class... A, size_t N> constexpr bool takes(R (*)(A...), const Part (&parts)[N]) {
    size_t at = 0;
    return N == 1 + sizeof...(A) && (is<R>(parts[at++]) && ... && is<A>(parts[at++]));
}
";

    static readonly Dictionary<string, string> Structs = new Dictionary<string, string>
    {
        ["NativeString"] = "string", ["NativeSpace"] = "space", ["NativeOptions"] = "recorder_options",
        ["NativeClock"] = "replay_clock", ["NativeEvent"] = "replay_event", ["NativeFrame"] = "replay_frame",
        ["NativeChannel"] = "channel", ["NativeReference"] = "reference", ["NativeObject"] = "object",
        ["NativeChange"] = "change", ["NativeProperty"] = "property", ["ObjectId"] = "id",
        ["ReplayPose"] = "transform", ["ReplayInput"] = "input", ["RecorderStatus"] = "recorder_report",
        ["RecordingInfo"] = "recording_info", ["SpawnedObject"] = "spawned",
    };

    static string Snake(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();

    static int Size(Type type) => type.IsPointer ? IntPtr.Size : type.IsEnum ? 4 : Marshal.SizeOf(type);

    static string Part(Type type)
    {
        char sort = type.IsPointer ? 'p' : type == typeof(double) || type == typeof(float) ? 'f' : 'i';
        // Text and lists are passed as bytes and as void.
        Type target = type.GetElementType();
        bool isTyped = target != null && target != typeof(void) && target != typeof(byte);
        return $"{{'{sort}', {Size(type)}, {(isTyped ? Size(target) : 0)}}}";
    }

    public static string Assertions()
    {
        var code = new StringBuilder(Prelude);
        void Assert(string condition) => code.Append($"static_assert({condition});\n");
        Type Named(string name) => typeof(Player).Assembly.GetType($"Butai.Replay.{name}", true);
        const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic;

        foreach (var (name, bare) in Structs)
        {
            Assert($"sizeof(butai_{bare}) == {Size(Named(name))}");
            foreach (FieldInfo field in Named(name).GetFields(Any | BindingFlags.Instance))
            {
                Assert($"offsetof(butai_{bare}, {Snake(field.Name)}) == {Marshal.OffsetOf(Named(name), field.Name)}");
                Assert($"is<decltype(butai_{bare}::{Snake(field.Name)})>({Part(field.FieldType)})");
            }
        }
        var enums = new[]
        {
            ("ErrorCode", "ERROR"), ("Precision", "PRECISION"), ("InputShape", "INPUT"), ("EventKind", "REPLAY"),
        };
        foreach (var (name, prefix) in enums)
            foreach (object value in Enum.GetValues(Named(name)))
                Assert($"BUTAI_{prefix}_{value.ToString().ToUpperInvariant()} == {(int)value}");
        foreach (MethodInfo method in Named("Native").GetMethods(Any | BindingFlags.Static))
        {
            Marshal.Prelink(method);
            Type result = method.ReturnType == typeof(IntPtr) ? typeof(void).MakePointerType() : method.ReturnType;
            IEnumerable<Type> types = method.GetParameters().Select(it => it.ParameterType).Prepend(result);
            Assert($"takes({method.Name}, {{{string.Join(", ", types.Select(Part))}}})");
        }
        return code.ToString();
    }
}
