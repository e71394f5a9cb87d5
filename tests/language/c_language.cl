// What C allows and C++ does not, or reads another way.
#include "claims.h"

enum Level { kLow = -1, kMiddle, kHigh = 1 << 4 };
struct Node {
  struct Inner {
    short a[3];
  } inner;
  const int fixed;
  struct Node* next;
};
typedef union {
  uint bits;
  float real;
  uchar bytes[4];
} Word;
typedef struct {
  int tag;
  union {
    int whole;
    struct {
      short low, high;
    };
  };
} Tagged;

constant int kLength = 2 * 2;
constant Word kOne = {.real = 1.0f};
constant char kText[] =
    "a\tb"
    "c";
constant int kSparse[][2] = {[2] = {5, 6}, [0][1] = 7, 8};

int twice(int);
int without_return(int x) {
  if (x) return 1;
}
int sum(const int values[], int count) { return count == 1 ? values[0] : values[0] + values[count - 1]; }
int twice(int x) { return 2 * x; }
int next(int* counter) { return ++*counter; }

CLAIMS {
  {  // Pointers convert without a cast.
    int x = 5;
    void* anything = &x;
    int* back = anything;
    uint* other = back;
    const int* fixed = &x;
    back = fixed;
    IS(*back == 5 && *other == 5 && anything + 4 == back + 1 && back != 0 && (x ? back : 0) == anything);
  }
  {  // Initializers.
    struct Node node = {.fixed = 9, .inner.a[1] = 2, 3};
    IS(node.inner.a[0] == 0 && node.inner.a[2] == 3 && node.fixed == 9 && !node.next);
    struct Inner flat[2] = {1, 2, 3, 4};
    IS(flat[1].a[0] == 4 && flat[1].a[1] == 0);
    Word word = {.bytes = {[3] = 0x40}};
    IS(word.real == 2.0f && kOne.bits == 0x3f800000);
    Tagged tagged = {.high = 1, .tag = 3};
    IS(tagged.whole == 0x10000 && tagged.tag == 3);
    IS(sizeof kSparse == 24 && kSparse[0][1] == 7 && kSparse[1][0] == 8 && kSparse[2][1] == 6);
    IS(sizeof kText == 5 && kText[1] == 9 && kText[3] == 'c');
    HIDDEN float real = 2.75f;
    char narrowed[] = {real, 300};
#ifndef FOLDED  // NVRTC leaves this to ptxas
    IS(narrowed[0] == 2 && narrowed[1] == 44);
#endif
#ifdef __POLYKERN_CUDA__  // clang puts these in no address space
    const int* list = (int[]){1, 2, 4};
    struct Inner* made = &(struct Inner){{7}};
    IS(sum(list, 3) == 5 && made->a[0] == 7);
#endif
  }
  {  // Statements.
    enum Level level = 16;
    level++;
    int total = 0;
    for (int i = 0, *p = &total; i < 2; ++i) {
      int i = 10;
      *p += i;
    }
    goto past;
    int2 skipped = (int2)(1, 2);
  past:;
    int later[2] = {1, 2};
    total += later[1] - 2;
    switch (level) {
      case kLow:
        total = 0;
      case kHigh + 1:;
        int more = 1;
        total += more;
      default:
        total += 100;
    }
    without_return(0);
    IS(total == 121 && twice(kMiddle - 1) == -2 && ({
                                                     int t = total;
                                                     t + 1;
                                                   }) == 122);
    bool flag = 0;
    flag++;
    flag += 2;
    IS(flag == 1);
  }
  {  // The source of a compound assignment is evaluated first, and its target once.
    int index = 0;
    int counts[] = {10, 20, 30};
    counts[index] += next(&index);
    index += next(&index);
    IS(counts[0] == 10 && counts[1] == 21 && index == 4);
    float real = 1;
    real -= 2.0f * next(&index);
#ifndef FOLDED
    IS(real == -9);
#endif
    IS((index++ ?: 7) == 5 && (index - 6 ?: 7) == 7);
  }
  {  // Types have OpenCL's sign and size.
    struct Outer {
      struct Declared {
        int x;
      };
      int y;
    };
    IS(sizeof(struct Outer) == 4);
    IS((char)200 < 0 && (char unsigned)200 > 0 && (char2)(200).x < 0 && sizeof(long) == 8);
    IS(sizeof(float3) == 16 && sizeof(char3) == 4 && vec_step(short3) == 4 && sizeof(int[kLength]) == 16);
    IS(sizeof('a') == 4 && sizeof(1 < 2) == 4 && sizeof(true ? (char)1 : (char)2) == 4 && sizeof(kLow) == 4);
    IS(-1 < 0u == 0 && -1L < 0u && 0xffffffff > 0 && -2147483648 < 0 && 1e39f == INFINITY && NAN != NAN);
    IS(as_int(NAN) > 0 && as_uint(-0.0f) == 0x80000000 && as_uint(1e-45f) == 1);
    int new = 1, gridDim = 2, xor = 3, cl = 4, new_cl = 5, item_cl0 = 6;
    IS(new + gridDim + xor+cl + new_cl + item_cl0 == 21);
  }
}
