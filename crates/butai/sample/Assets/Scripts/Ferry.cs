using UnityEngine;

public class Ferry : MonoBehaviour
{
    public float speed = 0.5f;

    [Tooltip("Offsets from the starting point, visited in a loop.")]
    public Vector3[] stops = { };

    Vector3 home;
    int next;

    void Start() => home = transform.position;

    void Update()
    {
        if (stops.Length == 0) return;
        var goal = home + stops[next];
        transform.position = Vector3.MoveTowards(transform.position, goal, speed * Time.deltaTime);
        if (transform.position == goal) next = (next + 1) % stops.Length;
    }
}
