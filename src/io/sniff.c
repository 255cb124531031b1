/* Names a file by its first bytes. */
#include "io/sniff.h"

#include "base/bounds.h"
#include "os/words.h"

#include <string.h>

enum {
    HEAD_SIZE = 512
};

typedef struct kind {
    const char *description, *help;
} kind;

static const char export_it[] = "export the model to ONNX from the framework that saved it";
static const char unpack_it[] = "unpack it, and pass the .onnx file";

static const kind lfs = {"a Git LFS pointer", "`git lfs pull` fetches the model"};
static const kind html = {"an HTML page", "the download gave a web page; use the link to the raw file"};
static const kind zip = {"a zip archive, such as a PyTorch checkpoint",
                         "unpack an archive; export a checkpoint with torch.onnx.export"};
static const kind gzip = {"a gzip archive", unpack_it};
static const kind tar = {"a tar archive", unpack_it};
static const kind ort = {"in ONNX Runtime's .ort format", "pass the .onnx file that it was made from"};
static const kind tflite = {"a TensorFlow Lite model", export_it};
static const kind gguf = {"a GGUF file", export_it};
static const kind hdf5 = {"an HDF5 file, such as a Keras model", export_it};
static const kind npy = {"a NumPy array", NULL};
static const kind safetensors = {"a safetensors file, which has weights but no graph", export_it};
static const kind pickle = {"a Python pickle, such as an old PyTorch checkpoint", export_it};
static const kind json = {"JSON", "a model that onnx saved as JSON can be saved again as binary with onnx.save"};
static const kind syntax = {"in the ONNX text syntax", "give the file a name that ends in .onnxtxt"};
static const kind text = {"text",
                          "the model is the last argument, and one in the ONNX text syntax must end in .onnxtxt"};

static const struct {
    size_t offset;
    const char *magic;
    const kind *kind;
} signatures[] = {
    {0, "version https://git-lfs", &lfs},
    {0, "PK\x03\x04", &zip},
    {0, "\x1f\x8b", &gzip},
    {257, "ustar", &tar},
    {4, "ORTM", &ort},
    {4, "TFL3", &tflite},
    {0, "GGUF", &gguf},
    {0, "\x89HDF", &hdf5},
    {0, "\x93NUMPY", &npy},
    {0, "\x80\x02", &pickle},
    {0, "\x80\x03", &pickle},
    {0, "\x80\x04", &pickle},
    {0, "\x80\x05", &pickle},
};

static bool is_text(const char *head, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if ((unsigned char)head[i] < ' ' && head[i] != '\t' && head[i] != '\r' && head[i] != '\n') {
            return false;
        }
    }
    return true;
}

static const kind *kind_of_text(const char *head)
{
    static const char *const markup[] = {"<!", "<html", "<head", "<?xml"};
    head += strspn(head, "\xef\xbb\xbf \t\r\n");
    for (size_t i = 0; i < ORW_COUNT(markup); i++) {
        if (orw_same_letters(head, markup[i], strlen(markup[i]))) {
            return &html;
        }
    }
    if (*head == '{') {
        return &json;
    }
    if ((*head == '<' && strstr(head, "ir_version")) || strstr(head, "=>")) {
        return &syntax;
    }
    return &text;
}

static const kind *kind_of(const char *head, size_t size)
{
    /* The length of its header as eight bytes, then the header, which is JSON. */
    if (memcmp(head + 4, "\0\0\0\0{", 5) == 0) {
        return &safetensors;
    }
    for (size_t i = 0; i < ORW_COUNT(signatures); i++) {
        if (memcmp(head + signatures[i].offset, signatures[i].magic, strlen(signatures[i].magic)) == 0) {
            return signatures[i].kind;
        }
    }
    return is_text(head, size) ? kind_of_text(head) : NULL;
}

bool orw_report_mistaken_file(orw_file *file, const char *path, orw_diags *diags)
{
    char head[HEAD_SIZE + 1] = {0};
    size_t size = (size_t)orw_smaller(file->state.size, HEAD_SIZE);
    const kind *found = orw_file_read(file, 0, head, size) == 0 ? kind_of(head, size) : NULL;
    if (found) {
        orw_error(diags, "not-a-model", path, "the file is %s, not a binary ONNX model", found->description)->help =
            found->help;
    }
    return found;
}
