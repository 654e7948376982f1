/* Prints the status, angle and label of an 8-bit binary PGM: predict MODEL IMAGE */
#include <eigenpose/eigenpose.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns pixels for the caller to free, or NULL. The header may hold no comments. */
static void* read_pgm(const char* path, int* width, int* height) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) {
    return NULL;
  }
  void* pixels = NULL;
  int white = 0;
  if (fscanf(file, "P5 %5d %5d %5d%*c", width, height, &white) == 3 && white == 255 && *width > 0 &&
      *height > 0) {
    pixels = calloc(*height, *width);
  }
  if (pixels != NULL && fread(pixels, *width, *height, file) != (size_t)*height) {
    free(pixels);
    pixels = NULL;
  }
  fclose(file);
  return pixels;
}

int main(int argc, char** argv) {
  int width = 0;
  int height = 0;
  void* pixels = argc == 3 ? read_pgm(argv[2], &width, &height) : NULL;
  if (pixels == NULL) {
    fputs("usage: predict MODEL IMAGE, where IMAGE is an 8-bit binary PGM\n", stderr);
    return 2;
  }
  eigenpose_frame frame = EIGENPOSE_FRAME_INIT;
  frame.format = EIGENPOSE_GRAY8;
  frame.width = width;
  frame.height = height;
  frame.data = pixels;

  eigenpose_model* model = NULL;
  eigenpose_workspace* workspace = NULL;
  eigenpose_result result = EIGENPOSE_RESULT_INIT;
  eigenpose_error error;
  const int failed = eigenpose_model_load(argv[1], &model, &error) ||
                     eigenpose_workspace_create(model, &workspace, &error) ||
                     eigenpose_predict(model, &frame, workspace, &result, &error);
  if (failed) {
    fprintf(stderr, "%s\n", error.message);
  } else if (result.status == EIGENPOSE_STATUS_UNKNOWN) {
    puts("unknown");
  } else {
    printf("%s %.3f %s\n", result.status == EIGENPOSE_STATUS_OK ? "ok" : "ambiguous", result.angle,
           eigenpose_model_label(model, result.index));
  }
  eigenpose_workspace_free(workspace);
  eigenpose_model_free(model);
  free(pixels);
  return failed;
}
