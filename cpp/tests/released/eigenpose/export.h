/* Marks the public symbols. A static build exports none, so they stay inside its user. */
#ifndef EIGENPOSE_EXPORT_H
#define EIGENPOSE_EXPORT_H

#if !defined(EIGENPOSE_SHARED)
#define EIGENPOSE_API
#elif !defined(_WIN32)
#define EIGENPOSE_API __attribute__((visibility("default")))
#elif defined(EIGENPOSE_BUILDING)
#define EIGENPOSE_API __declspec(dllexport)
#else
#define EIGENPOSE_API __declspec(dllimport)
#endif

#endif
