// Stand-ins for the part of UnityEngine that the components use, with just enough behaviour to run them.
using System;
using System.Collections.Generic;
using Numerics = System.Numerics;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
        public static Vector3 one => new Vector3(1, 1, 1);

        internal Numerics.Vector3 Plain => new Numerics.Vector3(x, y, z);
        internal static Vector3 Of(Numerics.Vector3 it) => new Vector3(it.X, it.Y, it.Z);
    }

    public struct Quaternion
    {
        public float x, y, z, w;

        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);

        internal Numerics.Quaternion Plain => new Numerics.Quaternion(x, y, z, w);
        internal static Quaternion Of(Numerics.Quaternion it) => new Quaternion(it.X, it.Y, it.Z, it.W);
    }

    // As in Unity, a destroyed object equals null, and using it throws.
    public class Object
    {
        public string name { get; set; } = "GameObject";
        internal virtual bool IsDestroyed => false;

        public static void Destroy(Object it) => ((GameObject)it).destroyed = true;

        static bool IsNull(Object it) => it is null || it.IsDestroyed;
        public static bool operator ==(Object a, Object b) => ReferenceEquals(a, b) || (IsNull(a) && IsNull(b));
        public static bool operator !=(Object a, Object b) => !(a == b);
        public override bool Equals(object other) => ReferenceEquals(this, other);
        public override int GetHashCode() => base.GetHashCode();

        internal T Alive<T>(T value) => IsDestroyed ? throw new InvalidOperationException("It is destroyed.") : value;
    }

    public sealed class GameObject : Object
    {
        internal bool destroyed;

        public GameObject() => transform = new Transform { owner = this };

        internal override bool IsDestroyed => destroyed;
        public Transform transform { get; }
        public bool activeSelf { get; private set; } = true;
        public bool activeInHierarchy => activeSelf && (transform.parent?.gameObject.activeInHierarchy ?? true);
        public void SetActive(bool value) => activeSelf = Alive(value);
        public T AddComponent<T>() where T : Component, new() => new T { owner = this };
    }

    public class Component : Object
    {
        internal GameObject owner;

        internal override bool IsDestroyed => owner.IsDestroyed;
        public GameObject gameObject => Alive(owner);
        public Transform transform => gameObject.transform;
    }

    public class MonoBehaviour : Component { }

    public sealed class Transform : Component
    {
        public Transform parent { get; set; }
        public Vector3 localPosition { get; set; }
        public Quaternion localRotation { get; set; } = new Quaternion(0, 0, 0, 1);
        public Vector3 localScale { get; set; } = Vector3.one;

        Numerics.Vector3 Origin => parent?.position.Plain ?? default;
        Numerics.Quaternion Turn => parent?.rotation.Plain ?? Numerics.Quaternion.Identity;
        Numerics.Vector3 Size => parent?.lossyScale.Plain ?? Numerics.Vector3.One;

        public Vector3 position =>
            Alive(Vector3.Of(Origin + Numerics.Vector3.Transform(localPosition.Plain * Size, Turn)));
        public Quaternion rotation => Alive(Quaternion.Of(Turn * localRotation.Plain));
        public Vector3 lossyScale => Alive(Vector3.Of(Size * localScale.Plain));

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation)
        {
            Numerics.Quaternion back = Alive(Numerics.Quaternion.Inverse(Turn));
            localPosition = Vector3.Of(Numerics.Vector3.Transform(position.Plain - Origin, back) / Size);
            localRotation = Quaternion.Of(back * rotation.Plain);
        }

        public bool IsChildOf(Transform other) => this == other || (parent != null && parent.IsChildOf(other));
    }

    // The tests set these, which Unity does not allow.
    public static class Time
    {
        public static double timeAsDouble { get; set; }
        public static double unscaledTimeAsDouble { get; set; }
        public static float deltaTime { get; set; }
        public static float unscaledDeltaTime { get; set; }
    }

    public static class Application
    {
        public static string version => "1.0";
        public static string persistentDataPath => Environment.CurrentDirectory;
    }

    public static class Debug
    {
        // Only the tests read this.
        public static readonly List<string> Logged = new List<string>();

        public static void LogWarning(object message, Object context) => Logged.Add(message.ToString());
        public static void LogException(Exception exception, Object context) => Logged.Add(exception.Message);
    }

    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public sealed class MinAttribute : Attribute { public MinAttribute(float min) { } }
    public sealed class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        public string path => "Assets/Scenes/Arena.unity";
    }

    public static class SceneManager
    {
        public static Scene GetActiveScene() => default;
    }
}
