// polykern run: --global 256 --arg random:f32:256x4:0.2..1 --arg out:colours.npy:f32:256x3
// float3 takes the room of four, in buffers and in structs; vstore3 packs it.
typedef enum { kMatte, kGlossy } Finish;
typedef struct {
  char id;
  float3 centre;
  float radius;
  Finish finish;
} Sphere;

__constant Sphere kScene[] = {{1, (float3)(1, 1, 1), 3, kGlossy}, {2, (float3)(0.5f, -1, 0), 2.5f, kMatte}};
__constant float3 kLight = (float3)(0.6f, 0, 0.8f);

__kernel void shade(__global const float3* rays, __global float* colours) {
  const float3 ray = normalize(rays[get_global_id(0)]);
  float3 colour = (float3)(sizeof(float3), sizeof(Sphere), vec_step(float3)) / 64;
  for (int i = 0; i < 2; i++) {
    const Sphere sphere = kScene[i];
    const float along = dot(ray, sphere.centre);
    const float reach =
        along + sqrt(sphere.radius * sphere.radius - pown(length(cross(ray, sphere.centre)), 2));
    const float3 normal = normalize(reach * ray - sphere.centre);
    const Finish finish = sphere.finish ^ (get_global_id(0) & 1);
    colour += finish == kGlossy ? smoothstep(-1.0f, 1.0f, normal) : dot(normal, kLight);
  }
  vstore3(colour, get_global_id(0), colours);
}
