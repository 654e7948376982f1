/* eigenpose for C: load a model that was trained in Python, and answer frames with it.
 *
 * A model never changes, so any number of threads may share one, each with its own workspace.
 * A query on a valid frame allocates nothing, takes no lock and makes no system call.
 *
 * Frames and results may gain fields at their end, so each starts with its size as the caller was
 * compiled. Start from EIGENPOSE_FRAME_INIT or EIGENPOSE_RESULT_INIT. In an array, only the first
 * element's size is read. A new field's zero always means "as before": a library that lacks the
 * field refuses a frame that sets it, and writes zero to it in a result. A library never reads or
 * writes more of a struct than its caller has. */
#ifndef EIGENPOSE_H
#define EIGENPOSE_H

#include <stddef.h>
#include <stdint.h>

#include "eigenpose/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct eigenpose_model eigenpose_model;
typedef struct eigenpose_workspace eigenpose_workspace;
typedef struct eigenpose_finder eigenpose_finder;
typedef struct eigenpose_tracker eigenpose_tracker;

/* Zero for success. Later versions may add codes. */
typedef int32_t eigenpose_code;
enum {
  EIGENPOSE_SUCCESS = 0,
  EIGENPOSE_ERROR_ARGUMENT = 1,
  EIGENPOSE_ERROR_FRAME = 2,
  EIGENPOSE_ERROR_MODEL = 3,
  EIGENPOSE_ERROR_IO = 4,
  EIGENPOSE_ERROR_MEMORY = 5,
  EIGENPOSE_ERROR_INTERNAL = 6
};

/* Written only when a call fails. Pass NULL to do without. Its size never changes. */
typedef struct eigenpose_error {
  char message[1024]; /* UTF-8, null-terminated */
} eigenpose_error;

/* Colour formats have 8 bits a channel, and their fourth byte is ignored. Of YUYV and UYVY, only Y
 * is read, as grey. */
enum {
  EIGENPOSE_GRAY8 = 0,
  EIGENPOSE_GRAY16 = 1,
  EIGENPOSE_GRAY32F = 2,
  EIGENPOSE_RGB = 3,
  EIGENPOSE_BGR = 4,
  EIGENPOSE_RGBA = 5,
  EIGENPOSE_BGRA = 6,
  EIGENPOSE_YUYV = 7,
  EIGENPOSE_UYVY = 8
};

typedef struct eigenpose_frame {
  uint32_t struct_size;
  int32_t format;
  int32_t width;
  int32_t height;
  ptrdiff_t stride; /* bytes from a row to the next; 0 for packed rows; may be negative */
  const void* data; /* the top left pixel */
} eigenpose_frame;

#define EIGENPOSE_FRAME_INIT {sizeof(eigenpose_frame), EIGENPOSE_GRAY8, 0, 0, 0, NULL}

enum {
  EIGENPOSE_STATUS_OK = 0,        /* act on it */
  EIGENPOSE_STATUS_AMBIGUOUS = 1, /* the best guess, but another fits nearly as well */
  EIGENPOSE_STATUS_UNKNOWN = 2    /* nothing learned fits */
};

/* Why a result is not ok. Later versions may add reasons. */
enum {
  EIGENPOSE_REASON_NONE = 0,       /* it is ok */
  EIGENPOSE_REASON_BLANK = 1,      /* the frame has no contrast */
  EIGENPOSE_REASON_UNFAMILIAR = 2, /* nothing learned is near */
  EIGENPOSE_REASON_DETAIL = 3,     /* near a known view, but what lies inside the outline differs */
  EIGENPOSE_REASON_COLOUR = 4,     /* near a known view, but its colours differ */
  EIGENPOSE_REASON_OUTSIDE = 5,    /* a known object, at a pose beyond those that were learned */
  EIGENPOSE_REASON_LOOKALIKE = 6,  /* another object fits nearly as well */
  EIGENPOSE_REASON_SYMMETRY = 7,   /* another pose of the same object fits nearly as well */
  EIGENPOSE_REASON_VAGUE = 8,      /* sigma is too large */
  EIGENPOSE_REASON_COASTING = 9,   /* a tracker has carried the angle over this frame */
  EIGENPOSE_REASON_LOST = 10       /* a tracker has lost count of the turns */
};

/* A word such as "blank", which lives for ever; "" for none, and for a number that is no reason. */
EIGENPOSE_API const char* eigenpose_reason_word(int32_t reason);

/* What was not measured is NaN. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): new fields go at the end */
typedef struct eigenpose_result {
  uint32_t struct_size;
  int32_t index; /* of the label; -1 if unknown */
  int32_t status;
  double angle;    /* degrees */
  double sigma;    /* the pose's standard error in degrees */
  double distance; /* the misfit; 1 is the calibrated limit of a known object */
  int32_t reason;
  double x, y;   /* pixels: where the training photos' origin lies */
  double scale;  /* 1 at the training photos' size */
  double roll;   /* degrees, anticlockwise as displayed */
  double tilt;   /* degrees; 90 looks straight down */
  double turned; /* from a tracker: degrees, counted through whole turns */
  double speed;  /* from a tracker: degrees a second */
} eigenpose_result;

#define EIGENPOSE_RESULT_INIT                                                                      \
  {sizeof(eigenpose_result), -1, EIGENPOSE_STATUS_UNKNOWN, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}

/* On failure, these set *model to NULL. The second keeps no pointer to the bytes. */
EIGENPOSE_API eigenpose_code eigenpose_model_load(const char* utf8_path, eigenpose_model** model,
                                                  eigenpose_error* error);
EIGENPOSE_API eigenpose_code eigenpose_model_from_memory(const void* bytes, size_t size,
                                                         eigenpose_model** model,
                                                         eigenpose_error* error);
EIGENPOSE_API void eigenpose_model_free(eigenpose_model* model);

/* The number of objects; 0 for NULL. */
EIGENPOSE_API int32_t eigenpose_model_size(const eigenpose_model* model);
/* UTF-8 that lives as long as the model; NULL if there is no such object. */
EIGENPOSE_API const char* eigenpose_model_label(const eigenpose_model* model, int32_t index);
/* Degrees; NaN if there is no such object. */
EIGENPOSE_API double eigenpose_model_period(const eigenpose_model* model, int32_t index);

/* A workspace serves the model that it was made from, one query at a time. The two may be freed in
 * either order, and freeing NULL does nothing. On failure, *workspace is NULL. */
EIGENPOSE_API eigenpose_code eigenpose_workspace_create(const eigenpose_model* model,
                                                        eigenpose_workspace** workspace,
                                                        eigenpose_error* error);
EIGENPOSE_API void eigenpose_workspace_free(eigenpose_workspace* workspace);

/* A frame that shows nothing known is a success, with EIGENPOSE_STATUS_UNKNOWN. On failure, the
 * result is left as it was. */
EIGENPOSE_API eigenpose_code eigenpose_predict(const eigenpose_model* model,
                                               const eigenpose_frame* frame,
                                               eigenpose_workspace* workspace,
                                               eigenpose_result* result, eigenpose_error* error);

/* The same, when the index of the object in the frame is known; -1 stands for any. */
EIGENPOSE_API eigenpose_code eigenpose_predict_object(const eigenpose_model* model,
                                                      const eigenpose_frame* frame,
                                                      eigenpose_workspace* workspace,
                                                      int32_t object, eigenpose_result* result,
                                                      eigenpose_error* error);

/* Answers the frames on this thread, up to a bad one, which the message numbers. */
EIGENPOSE_API eigenpose_code eigenpose_predict_batch(const eigenpose_model* model,
                                                     const eigenpose_frame* frames, size_t count,
                                                     eigenpose_workspace* workspace,
                                                     eigenpose_result* results,
                                                     eigenpose_error* error);

/* Writes the best distinct explanations, best first, and their number to *count. Each keeps its
 * index and angle whatever its status. This visits every knot, so it is slower than predict. It
 * writes no more than 1024, or 32 for each object if that is more. */
EIGENPOSE_API eigenpose_code eigenpose_candidates(const eigenpose_model* model,
                                                  const eigenpose_frame* frame,
                                                  eigenpose_workspace* workspace,
                                                  eigenpose_result* results, size_t capacity,
                                                  size_t* count, eigenpose_error* error);

/* It may grow as a frame may. Start from EIGENPOSE_FIND_OPTIONS_INIT. */
typedef struct eigenpose_find_options {
  uint32_t struct_size;
  int32_t object;                   /* the index of the only one to look for; -1 for any */
  double least_scale, most_scale;   /* against the training photos; within 0.25 to 16 */
  int32_t left, top, right, bottom; /* pixels: where to look; all 0 for the whole frame */
} eigenpose_find_options;

#define EIGENPOSE_FIND_OPTIONS_INIT {sizeof(eigenpose_find_options), -1, 0.7, 1.4, 0, 0, 0, 0}

/* A finder is the workspace for whole frames up to a size, and serves one query at a time. It may
 * outlive its model, and freeing NULL does nothing. On failure, *finder is NULL. */
EIGENPOSE_API eigenpose_code eigenpose_finder_create(const eigenpose_model* model,
                                                     int32_t most_width, int32_t most_height,
                                                     eigenpose_finder** finder,
                                                     eigenpose_error* error);
EIGENPOSE_API void eigenpose_finder_free(eigenpose_finder* finder);

/* Writes the known objects in a frame, best first, and their number to *count. None is unknown.
 * `options` may be NULL, for those of EIGENPOSE_FIND_OPTIONS_INIT. */
EIGENPOSE_API eigenpose_code eigenpose_find(eigenpose_finder* finder, const eigenpose_frame* frame,
                                            const eigenpose_find_options* options,
                                            eigenpose_result* results, size_t capacity,
                                            size_t* count, eigenpose_error* error);

/* A tracker follows one turning object through frames in order of time: the first that is seen with
 * status ok. Over a frame that it cannot believe, it carries the angle on, as COASTING. Once it has
 * reported LOST, `turned` is NaN until a reset; angle and speed come back by themselves.
 * It may outlive its model. On failure, *tracker is NULL. */
EIGENPOSE_API eigenpose_code eigenpose_tracker_create(const eigenpose_model* model,
                                                      eigenpose_tracker** tracker,
                                                      eigenpose_error* error);
EIGENPOSE_API void eigenpose_tracker_free(eigenpose_tracker* tracker);
/* Forgets the object, the time and the count. Like freeing, it does nothing for NULL. */
EIGENPOSE_API void eigenpose_tracker_reset(eigenpose_tracker* tracker);

/* `seconds` is the frame's time on any clock. A failure leaves the tracker as it was. */
EIGENPOSE_API eigenpose_code eigenpose_tracker_update(eigenpose_tracker* tracker,
                                                      const eigenpose_frame* frame, double seconds,
                                                      eigenpose_workspace* workspace,
                                                      eigenpose_result* result,
                                                      eigenpose_error* error);

/* The instruction set in use: "avx512", "avx2", "neon" or "scalar". NULL if the environment
 * variable EIGENPOSE_SIMD names one that this CPU lacks; loading a model then says so. */
EIGENPOSE_API const char* eigenpose_simd(void);

#ifdef __cplusplus
}
#endif

#endif
