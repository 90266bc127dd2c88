"""ROI pooling in torchvision."""

import torch
from parameters import NotOfferedError
from problems import Launch, Problem
from torchvision import ops


def pyramid(problem: Problem) -> Launch:
    scales = problem.numbers("scales")
    images, channels, height, width = problem.shape
    names = [str(level) for level in range(len(scales))]
    pool = ops.MultiScaleRoIAlign(
        names,
        problem.per_axis("output_size"),
        problem.integer("sampling_ratio"),
        canonical_scale=problem.integer("canonical_scale", 224),
        canonical_level=problem.integer("canonical_level", 4),
    )
    boxes = problem.boxes()
    by_image = [boxes[boxes[:, 0] == image, 1:] for image in range(images)]
    image_sizes = [(round(height / scales[0]), round(width / scales[0]))] * images
    shapes = [[images, channels, max(height >> level, 1), max(width >> level, 1)] for level in range(len(scales))]
    return Launch(
        lambda *maps: pool(dict(zip(names, maps, strict=True)), by_image, image_sizes),
        lambda: tuple(problem.random(shape) for shape in shapes),
        capturable=False,  # It reads each level's boxes back to the host.
    )


def operator(problem: Problem) -> Launch:
    family, _, name = problem.operator.partition(".")
    if family != "torchvision" or (name == "multiscale_roi_align" and problem.backward):
        raise NotOfferedError
    if name == "multiscale_roi_align":
        return pyramid(problem)

    boxes = problem.boxes()
    bins = (problem.numbers("spatial_scale", 1)[0], *problem.per_axis("output_size"))
    sampling = [problem.integer("sampling_ratio", -1)] if name.endswith("align") else []
    if name == "roi_align":
        sampling.append(bool(problem.integer("aligned", 0)))
    forward = getattr(torch.ops.torchvision, name)
    if not problem.backward:

        def crops(values: torch.Tensor, rois: torch.Tensor) -> torch.Tensor:
            results = forward(values, rois, *bins, *sampling)
            return results if name == "roi_align" else results[0]

        return Launch(crops, lambda: (problem.random(), boxes.clone()))

    def arguments() -> tuple[torch.Tensor, ...]:
        results = forward(problem.random(), boxes, *bins, *sampling)
        output, *saved = (results,) if name == "roi_align" else results
        return (problem.random(list(output.shape)), boxes.clone(), *saved)

    backward = getattr(torch.ops.torchvision, f"_{name}_backward")
    sizes = (*sampling, *problem.shape) if name == "ps_roi_align" else (*problem.shape, *sampling)
    return Launch(lambda *tensors: backward(*tensors, *bins, *sizes), arguments)


def launch(problem: Problem) -> Launch:
    """PyTorch has to convert for it, so those rows are PyTorch's."""
    if problem.converts:
        raise NotOfferedError
    return operator(problem)
