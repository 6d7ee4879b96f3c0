#include "tests/games/cannon_reference.h"

static double get_setting(const env_fixture *episode, const char *key) {
    return strtod(evc_pairs_get(episode->info->settings, key), nullptr);
}

static int compare_row_major(const void *left, const void *right) {
    const reference_item *a = left, *b = right;
    return (int)(a->y != b->y ? a->y - b->y : a->x - b->x);
}

cannon_reference load_reference(const env_fixture *episode) {
    cannon_reference reference = {.gravity = get_setting(episode, "gravity"),
                                  .contact_distance = get_setting(episode, "ball_radius") +
                                                      get_setting(episode, "item_radius"),
                                  .pivot_x = get_setting(episode, "pivot_x"),
                                  .pivot_y = get_setting(episode, "pivot_y"),
                                  .barrel = get_setting(episode, "barrel")};
    const evc_scene *scene = get_fixture_scene(episode);
    for (const evc_shape *shape = scene->shapes + 1; shape < scene->shapes + scene->shape_count;
         shape++) {
        reference.items[reference.item_count++] =
            (reference_item){.x = round((shape->left + shape->right) / 2.0),
                             .y = round((shape->top + shape->bottom) / 2.0),
                             .coin = shape->kind == EVC_PRIZE};
    }
    qsort(reference.items, (size_t)reference.item_count, sizeof *reference.items,
          compare_row_major);
    reference.coins = (int)get_fixture_variable(episode, "coins");
    return reference;
}

void fire_reference(cannon_reference *reference, double angle, double power) {
    reference->sine = sin(angle);
    reference->x = reference->pivot_x + reference->barrel * cos(angle);
    reference->y = reference->pivot_y + reference->barrel * reference->sine;
    reference->vx = power * cos(angle);
    reference->vy = power * reference->sine;
    reference->blocked = 0;
    reference->ambiguous = false;
    for (int i = 0; i < reference->item_count; i++) {
        reference->items[i].removed &= reference->items[i].coin;
    }
}

static bool exceeds(cannon_reference *reference, double value, double limit) {
    reference->ambiguous |= fabs(value - limit) < 1e-4;
    return value > limit;
}

static int count_moves(cannon_reference *reference, double speed) {
    double half = fabs(speed) / 2;
    if (speed != 0) {
        exceeds(reference, half, round(half));
    }
    return (int)ceil(half);
}

/* First remaining item of the given kind, from `first` on, that touches the ball, or nullptr. */
static reference_item *find_contact(cannon_reference *reference, reference_item *first, bool coin) {
    for (reference_item *item = first; item < reference->items + reference->item_count; item++) {
        double x = item->x - reference->x, y = item->y - reference->y;
        if (item->removed || item->coin != coin || fabs(x) > reference->contact_distance + 1) {
            continue;
        }
        if (!exceeds(reference, sqrt(x * x + y * y), reference->contact_distance)) {
            return item;
        }
    }
    return nullptr;
}

bool advance_reference(cannon_reference *reference) {
    reference->vy += reference->gravity;
    const int moves_x = count_moves(reference, reference->vx);
    const int moves_y = count_moves(reference, reference->vy);
    for (int move = 0; move < moves_x || move < moves_y; move++) {
        if (move < moves_x) {
            reference->x += 1;
        }
        if (move < moves_y) {
            reference->y += reference->vy > 0 ? 1 : -1;
        }
        if (exceeds(reference, reference->x, 550) || exceeds(reference, reference->y, 400)) {
            return false;
        }
        for (reference_item *coin = find_contact(reference, reference->items, true); coin;
             coin = find_contact(reference, coin, true)) {
            coin->removed = true;
            reference->coins++;
        }
        reference_item *blocker = find_contact(reference, reference->items, false);
        if (!blocker) {
            continue;
        }
        blocker->removed = true;
        reference->blocked++;
        reference->vx = 0;
        reference->vy *= reference->sine;
        break;
    }
    return true;
}
