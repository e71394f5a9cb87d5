#include "claims.h"

struct Wide {
  char c;
  long16 v;
};
struct A {
  float x;
} __attribute__((aligned(16)));
typedef struct {
  char c;
  int i;
} __attribute__((packed)) B;
struct C {
  char c;
  int i __attribute__((aligned(32)));
};
typedef struct {
  int i;
} Aligned __attribute__((aligned(16)));
struct D {
  char c;
  Aligned a;
};
typedef struct {
  char c;
  int i;
} __attribute__((packed)) __attribute__((aligned(8))) E;
struct F {
  char c;
  int i __attribute__((packed));
  short s;
};
#pragma pack(push, 2)
struct G {
  char c;
  int i;
};
#pragma pack(pop)
#pragma pack(push, label, 1)
struct H {
  char c;
  int i;
};
#pragma pack(pop, label)
enum __attribute__((packed)) Small { kSmall = 200 };

int __attribute__((overloadable)) which(int x) { return 1; }
int __attribute__((overloadable)) which(float x) { return 2; }
int __attribute__((overloadable)) which(float2 x) { return 3; }
int __attribute__((overloadable)) which(global int* p) { return 4; }
int __attribute__((overloadable)) which(private int* p) { return 5; }
int __attribute__((overloadable)) max(struct A a, struct A b) { return 6; }

CLAIMS {
  IS(sizeof(struct Wide) == 256 && sizeof(struct A) == 16 && sizeof(B) == 5 && sizeof(struct C) == 64);
  IS(sizeof(struct D) == 32 && sizeof(E) == 8 && __alignof__(E) == 8 && sizeof(struct F) == 8);
  IS(sizeof(struct H) == 5);
  IS(sizeof(struct G) == 6 && sizeof(enum Small) == 1 && __builtin_offsetof(struct F, s) == 6);
  struct F f = {1, 2, 3};
  IS((char*)&f.s - (char*)&f == 6 && f.i == 2 && f.s == 3);

  int own = 0;
  IS(which((short)1) == 1 && which(1.0f) == 2 && which((float2)(1)) == 3 && which(memory) == 4 &&
     which(&own) == 5);
  const struct A a = {1};
  IS(max(a, a) == 6);
#ifdef __POLYKERN_CUDA__  // on some OpenCL compilers a file's function hides the built-in
  IS(max(own, 7) == 7);
#endif

  __attribute__((opencl_unroll_hint(2))) for (int i = 0; i < 4; ++i)
    own += i;
  IS(own == 6);
}
