/* Constants that the face detector's C code and shaders share. */
#ifndef DETECTOR_FACES_INTERFACE_H
#define DETECTOR_FACES_INTERFACE_H

#define GROUP_SIZE 64
#define CROP_GROUPS 16 /* The workgroups that share a layer of one crop. */

#define INDICES_OFFSET 16 /* Bytes from the count of a suppression to its indices. */

#define CELL_SIDE 12  /* The window that P-Net judges, in the pixels of its level, */
#define CELL_STRIDE 2 /* and its step. */

#endif
