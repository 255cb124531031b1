/* Classical machine learning: the operators of ai.onnx.ml. */
#include "op/row.h"

/* An attribute whose presence decides an element type. */
typedef struct witness {
    const char *name;
    orw_attribute_type type;
    orw_dtype dtype;
} witness;

static const witness class_labels[] = {
    {"classlabels_strings", ORW_ATTRIBUTE_STRINGS, ORW_STRING},
    {"classlabels_ints", ORW_ATTRIBUTE_INTS, ORW_INT64},
    {"classlabels_int64s", ORW_ATTRIBUTE_INTS, ORW_INT64},
    {0},
};

static const witness encoded_values[] = {
    {"values_strings", ORW_ATTRIBUTE_STRINGS, ORW_STRING},
    {"values_int64s", ORW_ATTRIBUTE_INTS, ORW_INT64},
    {"values_floats", ORW_ATTRIBUTE_FLOATS, ORW_FLOAT},
    {0},
};

static const witness vocabularies[] = {
    {"string_vocabulary", ORW_ATTRIBUTE_STRINGS, ORW_STRING},
    {"int64_vocabulary", ORW_ATTRIBUTE_INTS, ORW_INT64},
    {0},
};

static const witness categories[] = {
    {"cats_strings", ORW_ATTRIBUTE_STRINGS, ORW_STRING},
    {"cats_int64s", ORW_ATTRIBUTE_INTS, ORW_INT64},
    {0},
};

/* The first of the lists that the node has. */
typedef struct found_list {
    orw_dtype dtype;
    orw_element count;
} found_list;

static found_list find_list(orw_site *site, const witness *candidates)
{
    for (; candidates->name; candidates++) {
        const orw_attribute *list = orw_site_attribute(site, candidates->name, candidates->type);
        if (list && list->count > 0 && !site->is_uncertain) {
            return (found_list){candidates->dtype, orw_number(list->count)};
        }
    }
    return (found_list){ORW_UNDEFINED, orw_unknown()};
}

/* A vector is one sample. */
static orw_element samples(const orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    if (shape.count == 1) {
        return orw_number(1);
    }
    return orw_list_at(shape, 0);
}

/* With one class, and for support vectors, the number of scores depends on the weights. */
static void give_classes(orw_site *site, bool has_score_per_class)
{
    found_list labels = find_list(site, class_labels);
    orw_give_dtype(site, 0, labels.dtype);
    orw_give_shape(site, 0, ORW_LIST(samples(site)));
    orw_give_shape(
        site, 1,
        ORW_LIST(samples(site), has_score_per_class && labels.count.number > 1 ? labels.count : orw_unknown()));
}

static void infer_classifier(orw_site *site)
{
    give_classes(site, true);
}

static void infer_support_vector_classifier(orw_site *site)
{
    give_classes(site, false);
}

static void infer_regressor(orw_site *site)
{
    const char *name = orw_schema_attribute(site->schema, "targets") ? "targets" : "n_targets";
    orw_give_shape(site, 0, ORW_LIST(samples(site), orw_site_number(site, name)));
}

static void infer_support_vector_regressor(orw_site *site)
{
    orw_give_shape(site, 0, ORW_LIST(samples(site), orw_number(1)));
}

static void infer_zip_map(orw_site *site)
{
    orw_type *map = orw_type_wrap(site->arena, ORW_TYPE_MAP, orw_type_tensor(site->arena, ORW_FLOAT, ORW_UNKNOWN));
    map->dtype = find_list(site, class_labels).dtype;
    orw_give_type(site, 0, orw_type_wrap(site->arena, ORW_TYPE_SEQUENCE, map));
}

static void infer_category_mapper(orw_site *site)
{
    orw_dtype input = orw_type_dtype(orw_site_type(site, 0));
    if (input) {
        orw_give_dtype(site, 0, input == ORW_STRING ? ORW_INT64 : ORW_STRING);
    }
    orw_keep_shape(site);
}

static void infer_label_encoder(orw_site *site)
{
    if (site->schema->since < 2) {
        infer_category_mapper(site);
        return;
    }
    const orw_attribute *values = orw_site_attribute(site, "values_tensor", ORW_ATTRIBUTE_TENSOR);
    orw_give_dtype(site, 0, values && values->tensor ? values->tensor->dtype : find_list(site, encoded_values).dtype);
    orw_keep_shape(site);
}

static void infer_one_hot_encoder(orw_site *site)
{
    orw_element count = find_list(site, categories).count;
    orw_give_shape(site, 0, orw_list_join(site->arena, orw_site_shape(site, 0), ORW_LIST(count)));
}

static void infer_dict_vectorizer(orw_site *site)
{
    const orw_type *map = orw_site_type(site, 0);
    orw_element count = find_list(site, vocabularies).count;
    orw_give_dtype(site, 0, map && map->kind == ORW_TYPE_MAP ? orw_type_dtype(map->element) : ORW_UNDEFINED);
    orw_give_shape(site, 0, ORW_LIST(orw_number(1), count));
}

static void infer_cast_map(orw_site *site)
{
    static const struct {
        const char *name;
        orw_dtype dtype;
    } results[] = {{"TO_FLOAT", ORW_FLOAT}, {"TO_INT64", ORW_INT64}, {"TO_STRING", ORW_STRING}};
    for (size_t i = 0; i < ORW_COUNT(results); i++) {
        if (orw_site_string_is(site, "cast_to", results[i].name)) {
            orw_give_dtype(site, 0, results[i].dtype);
        }
    }
}

static void infer_feature_vectorizer(orw_site *site)
{
    orw_element width = orw_list_sum(site->arena, orw_site_list(site, "inputdimensions"));
    orw_give_shape(site, 0, ORW_LIST(samples(site), width));
}

/* Runtimes disagree on the rank of the result for a vector. */
static void infer_feature_extractor(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_element count = orw_list_product(site->arena, orw_site_shape(site, 1));
    if (shape.count > 1) {
        orw_give_shape(site, 0, orw_list_splice(site->arena, shape, -1, shape.count, ORW_LIST(count)));
    }
}

const orw_op_row orw_ml_rows[] = {
    {"ArrayFeatureExtractor", infer_feature_extractor},
    {"Binarizer", orw_keep_shape},
    {"CastMap", infer_cast_map},
    {"CategoryMapper", infer_category_mapper},
    {"DictVectorizer", infer_dict_vectorizer},
    {"FeatureVectorizer", infer_feature_vectorizer},
    {"Imputer", orw_keep_shape},
    {"LabelEncoder", infer_label_encoder},
    {"LinearClassifier", infer_classifier},
    {"LinearRegressor", infer_regressor},
    {"Normalizer", orw_keep_shape},
    {"OneHotEncoder", infer_one_hot_encoder},
    {"SVMClassifier", infer_support_vector_classifier},
    {"SVMRegressor", infer_support_vector_regressor},
    {"Scaler", orw_keep_shape},
    {"TreeEnsemble", infer_regressor, .ranks = ORW_RANKS({"X", 2, 2})},
    {"TreeEnsembleClassifier", infer_classifier},
    {"TreeEnsembleRegressor", infer_regressor},
    {"ZipMap", infer_zip_map},
    {0},
};
