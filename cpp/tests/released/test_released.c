/* A program of the first release: it is compiled against that release's header, copied verbatim,
 * and asks that release's models. test_released FOLDER, where make_released.py has written. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "eigenpose/eigenpose.h"

enum { kSide = 64, kMostFrames = 128, kCandidates = 3 };

static int failures = 0;
static char kind[64];
static eigenpose_error error;

#define CHECK(claim)                                                                               \
  if (!(claim)) {                                                                                  \
    printf("%s, line %d: %s %s\n", kind, __LINE__, #claim, error.message);                         \
    ++failures;                                                                                    \
  }

/* Results with bytes behind them that the library must leave alone. */
static struct {
  eigenpose_result results[kMostFrames];
  unsigned char guard[256];
} memory;

static eigenpose_result* last_results(size_t count) {
  const eigenpose_result first = EIGENPOSE_RESULT_INIT;
  memory.results[kMostFrames - count] = first;
  return &memory.results[kMostFrames - count];
}

static double apart(double a, double b) { return fabs(remainder(a - b, 360)); }

/* `list` goes on with a line for each frame: the index, the status and the true angle. */
static void check_model(const char* folder, FILE* list, size_t count, int channels,
                        double allowed) {
  static unsigned char pixels[kMostFrames * kSide * kSide * 3];
  static eigenpose_frame frames[kMostFrames];
  static eigenpose_result batch[kMostFrames];
  const size_t bytes = (size_t)kSide * kSide * channels;
  char path[4096];
  snprintf(path, sizeof path, "%s/%s.raw", folder, kind);
  FILE* file = fopen(path, "rb");
  snprintf(path, sizeof path, "%s/%s.epose", folder, kind);
  eigenpose_model* model = NULL;
  eigenpose_workspace* workspace = NULL;
  if (file == NULL || count == 0 || count > kMostFrames ||
      fread(pixels, bytes, count, file) != count || eigenpose_model_load(path, &model, &error) ||
      eigenpose_workspace_create(model, &workspace, &error)) {
    printf("%s cannot be read: %s\n", kind, error.message);
    exit(1);
  }
  fclose(file);
  for (size_t i = 0; i < count; ++i) {
    const eigenpose_frame frame = {
        sizeof frame,      channels == 1 ? EIGENPOSE_GRAY8 : EIGENPOSE_RGB, kSide, kSide, 0,
        pixels + i * bytes};
    frames[i] = frame;
  }
  CHECK(!eigenpose_predict_batch(model, frames, count, workspace, last_results(count), &error));
  memcpy(batch, &memory.results[kMostFrames - count], count * sizeof *batch);

  double total = 0;
  for (size_t i = 0; i < count; ++i) {
    int index = 0;
    int status = 0;
    double angle = 0;
    if (fscanf(list, "%d %d %lf", &index, &status, &angle) != 3) {
      printf("the list ends within %s\n", kind);
      exit(1);
    }
    CHECK(batch[i].index == index && batch[i].status == status);
    total += apart(batch[i].angle, angle);

    eigenpose_result* result = last_results(1);
    CHECK(!eigenpose_predict(model, &frames[i], workspace, result, &error));
    CHECK(result->index == index && result->angle == batch[i].angle);
    CHECK(result->sigma > 0 && result->distance <= 1);

    size_t found = 0;
    result = last_results(kCandidates);
    CHECK(!eigenpose_candidates(model, &frames[i], workspace, result, kCandidates, &found, &error));
    CHECK(found > 1 && result[0].index == index && result[1].status != EIGENPOSE_STATUS_OK);
  }
  CHECK(total <= allowed * (double)count);
  CHECK(eigenpose_model_label(model, 1) != NULL && eigenpose_model_period(model, 1) == 360);
  for (size_t i = 0; i < sizeof memory.guard; ++i) {
    CHECK(memory.guard[i] == 0xAB);
  }
  eigenpose_workspace_free(workspace);
  eigenpose_model_free(model);
}

int main(int argc, char** argv) {
  char path[4096];
  snprintf(path, sizeof path, "%s/list.txt", argc == 2 ? argv[1] : ".");
  FILE* list = fopen(path, "r");
  int models = 0;
  int count = 0;
  int channels = 0;
  double allowed = 0; /* mean error, in degrees */
  memset(memory.guard, 0xAB, sizeof memory.guard);
  for (; list != NULL && fscanf(list, "%63s %d %d %lf", kind, &count, &channels, &allowed) == 4;
       ++models) {
    check_model(argv[1], list, (size_t)count, channels, allowed);
  }
  if (list != NULL) {
    fclose(list);
  }
  printf("%d models, %d failures\n", models, failures);
  return models == 0 || failures > 0;
}
