#include "metric/node.h"

#include "base/strings.h"

enum { MANY_TERMS = 1 << 24 };

static struct pmk_node **shared_node(struct pmk_graph *graph, const void *key, size_t length)
{
    return (struct pmk_node **)&pmk_map_put(&graph->shared, key, length, nullptr)->pointer;
}

struct pmk_node *pmk_node_leaf(struct pmk_graph *graph, enum pmk_operation operation,
                               const char *name, uint8_t depends)
{
    struct pmk_node *node = pmk_new(graph->arena, struct pmk_node);
    node->formula = (struct pmk_formula){.operation = operation, .height = 1, .name = name};
    node->terms = 1;
    node->depends = depends;
    return node;
}

struct pmk_node *pmk_node_number(struct pmk_graph *graph, double number)
{
    struct pmk_node **node = shared_node(graph, &number, sizeof number);
    if (!*node) {
        *node = pmk_node_leaf(graph, PMK_NUMBER, nullptr, 0);
        (*node)->formula.number = number;
    }
    return *node;
}

struct pmk_node *pmk_node_gap(struct pmk_graph *graph, struct pmk_gap gap, uint8_t depends)
{
    struct pmk_node *node =
        pmk_node_leaf(graph, PMK_NAME, gap.name ? gap.name : "NaN", depends | PMK_ON_COUNTS);
    node->gap = pmk_copy(graph->arena, &gap, sizeof gap);
    return node;
}

static void adopt(struct pmk_node *node, size_t place, struct pmk_node *operand)
{
    node->operands[place] = operand;
    node->formula.operands[place] = &operand->formula;
    node->depends |= operand->depends;
    node->terms =
        node->terms + operand->terms < MANY_TERMS ? node->terms + operand->terms : MANY_TERMS;
    if (operand->formula.height >= node->formula.height)
        node->formula.height = operand->formula.height + 1;
    if (operand->gap && (!node->gap || operand->gap->is_fault > node->gap->is_fault))
        node->gap = operand->gap;
}

struct pmk_node *pmk_node_join(struct pmk_graph *graph, enum pmk_operation operation,
                               struct pmk_node *first, struct pmk_node *second,
                               struct pmk_node *third)
{
    uintptr_t key[] = {operation, (uintptr_t)first, (uintptr_t)second, (uintptr_t)third};
    struct pmk_node **shared = shared_node(graph, key, sizeof key);
    if (*shared)
        return *shared;
    struct pmk_node *node = pmk_node_leaf(graph, operation, nullptr, 0);
    struct pmk_node *operands[] = {first, second, third};
    for (size_t i = 0; i < PMK_COUNT(operands) && operands[i]; i++)
        adopt(node, i, operands[i]);
    if (operation == PMK_DIVIDE && second && second->formula.operation == PMK_NAME &&
        !second->if_zero)
        second->if_zero =
            pmk_format(graph->arena, "division by zero: %s is 0", second->formula.name);
    if (node->formula.height > PMK_MOST_STEPS)
        node = pmk_node_gap(graph, (struct pmk_gap){"is nested too deeply", .is_fault = true}, 0);
    return *shared = node;
}

struct pmk_node *pmk_node_remark(struct pmk_graph *graph, const struct pmk_node *node,
                                 struct pmk_remark remark)
{
    struct pmk_node *copy = pmk_copy(graph->arena, node, sizeof *node);
    remark.next = node->remark;
    copy->remark = pmk_copy(graph->arena, &remark, sizeof remark);
    return copy;
}

static void visit(struct pmk_graph *graph, struct pmk_node *node)
{
    if (node->visit == graph->visits || graph->order.count > PMK_MOST_STEPS)
        return;
    node->visit = graph->visits;
    for (size_t i = 0; i < PMK_COUNT(node->operands) && node->operands[i]; i++)
        visit(graph, node->operands[i]);
    node->step = (uint32_t)graph->order.count;
    *pmk_push(graph->arena, &graph->order) = node;
}

pmk_nodes pmk_node_order(struct pmk_graph *graph, struct pmk_node *root)
{
    graph->visits++;
    graph->order.count = 0;
    visit(graph, root);
    return graph->order.count > PMK_MOST_STEPS ? (pmk_nodes){} : graph->order;
}
