// Preloaded, it keeps a rank from noticing messages that it does not expect, as an MPI without threads does.
extern "C" int MPI_Iprobe(int /*source*/, int /*tag*/, void* /*ranks*/, int* found, void* /*status*/) {
  *found = 0;
  return 0;
}
