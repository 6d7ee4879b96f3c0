/* The built-in learners: the ask/tell learner with each optimiser, and then `other_types`. */
#include "experiments/training/registry.h"
#include "base/text.h"
#include "experiments/training/ask_tell.h"
#include "experiments/training/ppo_learner.h"

static constexpr int MAX_LEARNERS = 32;

/* The learners that are not ask/tell. */
static const evc_learner_type *const other_types[] = {
    &evc_ppo_learner,
    nullptr,
};

static const char *const layered_network_settings[] = {"hidden", "recurrent", "conv", nullptr};

/* `info` is null past the last learner. */
static evc_learner_type get_learner_type(int index) {
    int optimizer_count = 0;
    while (evc_method_at(optimizer_count)) {
        optimizer_count++;
    }
    if (index < optimizer_count) {
        return evc_make_ask_tell_type(evc_method_at(index), &evc_builtin_optimizer_ops);
    }
    for (int i = 0; other_types[i]; i++) {
        if (optimizer_count + i == index) {
            return *other_types[i];
        }
    }
    return (evc_learner_type){};
}

const evc_method_info *evc_learner_at(int index) {
    return get_learner_type(index).info;
}

evc_status evc_find_learner_type(const char *name, evc_learner_type *type) {
    const char *names[MAX_LEARNERS + 1] = {};
    for (int i = 0; i < MAX_LEARNERS && evc_learner_at(i); i++) {
        names[i] = evc_learner_at(i)->name;
        if (evc_is_same_name(evc_trim_span(evc_make_span(name)), names[i])) {
            *type = get_learner_type(i);
            return EVC_OK;
        }
    }
    *type = (evc_learner_type){};
    return evc_fail_unknown("method", name, names);
}

evc_status evc_learner_find(const char *name, const evc_method_info **method) {
    evc_learner_type type;
    evc_status status = evc_find_learner_type(name, &type);
    *method = type.info;
    return status;
}

/* Returns a zeroed type if `method` is not built in. */
static evc_learner_type get_type_of_method(const evc_method_info *method) {
    int index = 0;
    while (evc_learner_at(index) && evc_learner_at(index) != method) {
        index++;
    }
    return get_learner_type(index);
}

bool evc_learner_anneals_over_budget(const evc_method_info *method) {
    return get_type_of_method(method).anneals_over_budget;
}

evc_pairs evc_get_learner_defaults(const evc_method_info *method) {
    return get_type_of_method(method).default_settings;
}

static bool contains_name(const char *const *names, const char *name) {
    for (; names && *names; names++) {
        if (strcmp(*names, name) == 0) {
            return true;
        }
    }
    return false;
}

bool evc_learner_uses_setting(const evc_method_info *method, const char *key) {
    const evc_option *option = evc_setting_find(method, key);
    if (!option || (method->graphs && contains_name(layered_network_settings, option->name))) {
        return false;
    }
    for (int i = 0; other_types[i]; i++) {
        if (other_types[i]->info == method) {
            return !contains_name(other_types[i]->unused_settings, option->name);
        }
    }
    return true;
}
