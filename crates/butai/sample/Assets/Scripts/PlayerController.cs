using UnityEngine;

public class PlayerController : MonoBehaviour
{
    public float speed = 2.5f;

    void Update()
    {
        var input = new Vector3(Input.GetAxis("Horizontal"), 0, Input.GetAxis("Vertical"));
        transform.Translate(input * (speed * Time.deltaTime), Space.World);
    }
}
