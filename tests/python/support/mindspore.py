"""Writes MindSpore Lite .ms files."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import flatbuffers
import numpy as np

from support.nnrt import Quantised, stored

SCHEMA = Path(__file__).resolve().parents[3] / "src" / "frontends" / "mindspore" / "format.fbs"
KINDS = re.findall(r"\w+", re.search(r"enum Kind : ubyte \{(.*?)\}", SCHEMA.read_text(), re.S)[1])
TYPES = {"bool": 30, "int8": 32, "int16": 33, "int32": 34, "int64": 35, "uint8": 37, "uint32": 39}
TYPES |= {"float16": 42, "float32": 43, "float64": 44}

# Each table's fields, in order, under MindSpore's names.
LAYOUTS = """
MetaGraph name:text version:text fmkType:i32 inputIndex:i32s outputIndex:i32s mempoolSize:i32
    nodes:tables allTensors:tables subGraph:tables obfuscate:i8
SubGraph name:text inputIndices:i32s outputIndices:i32s
CNode name:text nodeType:i32 primitive:table inputIndex:i32s outputIndex:i32s
Primitive kind:u8 value:table
Tensor nodeType:i32 dataType:i32 dims:i32s format:i32 refCount:i32 offset:i32 data:u8s
    quantParams:tables quantClusters:f32s name:text enableHuffmanCode:i8
    weightQuantCompressType:i32 externalData:tables
QuantParam scale:f64 zeroPoint:i32 min:f64 max:f64 narrowRange:i8 numBits:i32 inited:i8
    varCorr:f32 meanCorr:f32
Vec2D data:tables
Vec data:i64s
Activation activation_type:i8 alpha:f32 min_val:f32 max_val:f32 approximate:i8
AddFusion activation_type:i8
All keep_dims:i64
ArgMaxFusion axis:i64 top_k:i64 keep_dims:i8 out_max_value:i8
ArgMinFusion axis:i64 top_k:i64 keep_dims:i8 out_max_value:i8
Assert summarize:i64
AvgPoolFusion kernel_size:i64s strides:i64s pad:i64s pad_mode:i8 round_mode:i8 format:i32 global:i8
    activation_type:i8
BatchNorm epsilon:f32 format:i32 is_training:i8
BatchToSpace block_size:i64s crops:rows
BatchToSpaceND block_shape:i64s crops:rows
BiasAdd format:i32
BroadcastTo shape:i64s
Clip max:f32 min:f32
Concat axis:i64
ConstantOfShape data_type:i64 value:f32s
Conv2DFusion format:i32 kernel_size:i64s stride:i64s dilation:i64s pad_mode:i8 pad_list:i64s
    mode:i64 group:i64 in_channel:i64 out_channel:i64 activation_type:i8
Conv2dTransposeFusion format:i32 kernel_size:i64s stride:i64s dilation:i64s pad_mode:i8 pad:i64s
    pad_list:i64s mode:i64 group:i64 in_channel:i64 out_channel:i64 activation_type:i8
    output_paddings:i64s
Crop axis:i64 offsets:i64s
DepthToSpace block_size:i64 format:i32 mode:text
DetectionPostProcess format:i32 input_size:i64 scale:f32s nms_iou_threshold:f32
    nms_score_threshold:f32 max_detections:i64 detections_per_class:i64
    max_classes_per_detection:i64 num_classes:i64 use_regular_nms:i8 out_quantized:i8
DivFusion activation_type:i8
Eltwise mode:i8
Elu alpha:f32
ExpFusion base:f32 scale:f32 shift:f32
Flatten axis:i64
FullConnection has_bias:i8 use_axis:i8 axis:i64 activation_type:i8
FusedBatchNorm epsilon:f32 momentum:f32 mode:i64
InstanceNorm epsilon:f32
L2NormalizeFusion axis:i64s epsilon:f32 activation_type:i8
LRN depth_radius:i64 bias:f32 alpha:f32 beta:f32 norm_region:text
LSTM bidirectional:i8 has_bias:i8 input_size:i64 hidden_size:i64 num_layers:i64 num_directions:i64
    dropout:f32 zoneout_cell:f32 zoneout_hidden:f32 proj_size:i64
LayerNormFusion begin_norm_axis:i64 epsilon:f32 elementwise_affine:i8 begin_params_axis:i64
LeakyRelu negative_slope:f32
LogSoftmax axis:i64
MatMulFusion transpose_a:i8 transpose_b:i8 activation_type:i8
MaxPoolFusion kernel_size:i64s strides:i64s pad:i64s pad_mode:i8 round_mode:i8 format:i32 global:i8
    activation_type:i8
MulFusion activation_type:i8
OneHot axis:i64
PReLUFusion channel_shared:i8
PadFusion paddings:rows padding_mode:i8 constant_value:f32
PowFusion scale:f32 shift:f32
QuantDTypeCast src_t:i64 dst_t:i64 axis:i64
Range d_type:i64 start:i64 limit:i64 delta:i64
ReduceFusion keep_dims:i8 mode:i8 reduce_to_end:i8 coeff:f32
Resize format:i32 method:i8 new_height:i64 new_width:i64 preserve_aspect_ratio:i8
    coordinate_transform_mode:i8 cubic_coeff:f32 exclude_outside:i64 extrapolation_value:f32
    nearest_mode:i8
ScaleFusion axis:i64 activation_type:i8
SliceFusion axes:i64s
Softmax axis:i64s
SpaceToBatch block_size:i64s paddings:rows
SpaceToBatchND block_shape:i64s paddings:rows
SpaceToDepth block_size:i64 format:i32
Split output_num:i64 size_splits:i64s axis:i64
Squeeze axis:i64s
Stack axis:i64
StridedSlice begin_mask:i64 end_mask:i64 ellipsis_mask:i64 new_axis_mask:i64 shrink_axis_mask:i64
SubFusion activation_type:i8
TileFusion dims:i64s
TopKFusion sorted:i8 axis:i64 largest:i64
Unsqueeze axis:i64s
Unstack axis:i64
"""
FIELDS = {
    name: [each.split(":") for each in fields]
    for name, *fields in map(str.split, LAYOUTS.replace("\n    ", " ").strip().splitlines())
}
NUMBERS = {"u8": "Uint8", "i8": "Int8", "i32": "Int32", "i64": "Int64"}
NUMBERS |= {"f32": "Float32", "f64": "Float64"}


class Table:
    def __init__(self, layout, /, **values):
        self.layout, self.values = layout, values

    def write(self, builder):
        slots, fields = [], FIELDS.get(self.layout, [])
        assert set(self.values) <= {name for name, _ in fields}, self.layout
        for slot, (name, kind) in enumerate(fields):
            if name not in self.values:
                continue
            value = self.values[name]
            if kind in NUMBERS:
                slots.append((getattr(builder, f"Prepend{NUMBERS[kind]}Slot"), slot, value))
            else:
                slots.append(
                    (builder.PrependUOffsetTRelativeSlot, slot, child(builder, kind, value))
                )
        builder.StartObject(len(fields))
        for prepend, slot, value in slots:
            prepend(slot, value, None)
        return builder.EndObject()


def child(builder, kind, value):
    if kind == "text":
        return builder.CreateString(value)
    if kind == "table":
        return value.write(builder)
    if kind == "rows":
        return Table("Vec2D", data=[Table("Vec", data=row) for row in value]).write(builder)
    if kind != "tables":
        return builder.CreateNumpyVector(np.array(value, NUMBERS[kind[:-1]].lower()).ravel())
    offsets = [each.write(builder) for each in value]
    builder.StartVector(4, len(offsets), 4)
    for offset in reversed(offsets):
        builder.PrependUOffsetTRelative(offset)
    return builder.EndVector()


@dataclass
class Graph:
    tensors: list = field(default_factory=list)
    nodes: list = field(default_factory=list)

    def tensor(self, like, constant=False, **fields):
        values = stored(like)
        given = {"dataType": TYPES[values.dtype.name], "dims": values.shape}
        if constant:
            given["data"] = np.frombuffer(values.tobytes(), np.uint8)
        if isinstance(like, Quantised):
            pairs = zip(*like.lists(), strict=True)
            given["quantParams"] = [Table("QuantParam", scale=s, zeroPoint=z) for s, z in pairs]
        self.tensors.append(Table("Tensor", **given | fields))
        return len(self.tensors) - 1

    def node(self, kind, inputs, outputs, **attributes):
        primitive = Table("Primitive", kind=KINDS.index(kind), value=Table(kind, **attributes))
        self.nodes.append(
            Table("CNode", primitive=primitive, inputIndex=inputs, outputIndex=outputs)
        )

    def build(self, inputs, outputs, **fields):
        given = {"version": "MindSpore Lite 2.5.0", "inputIndex": inputs, "outputIndex": outputs}
        given |= {"nodes": self.nodes, "allTensors": self.tensors}
        builder = flatbuffers.Builder()
        builder.Finish(Table("MetaGraph", **given | fields).write(builder), b"MSL2")
        return bytes(builder.Output())


def one_node(case, **fields):
    """A file whose input is the case's first. Its operation and parameters are MindSpore's."""
    graph = Graph()
    inputs = [graph.tensor(each, constant=i > 0) for i, each in enumerate(case.inputs)]
    outputs = [graph.tensor(each, dims=[]) for each in case.outputs]
    graph.node(case.operation, inputs, outputs, **case.parameters)
    return graph.build(inputs[:1], outputs, **fields)
