% knightstour export
% | 1:{'rows':3,'cols':4,'holes':[],'leaper':[1,2],'start':[0,0],'end':null,
% | 'clues':{},'required':[[[0,0],[1,2]]],'forbidden':[[[0,0],[2,1]]],'close
% | d':false,'symmetry':null,'minimize':null,'longest':false,'uncrossed':fal
% | se}
% Nodes 1 to 12 are the squares row by row, without holes.
% Node 13 leads from the tour's end back to its start.
include "circuit.mzn";

% The node that follows each node.
array[1..nodes] of var 1..nodes: next;

constraint forall(a in 1..nodes)(next[a] in arcs[a]);
constraint circuit(next);

solve :: int_search(next, first_fail, indomain_min) satisfy;

int: nodes = 13;
array[1..nodes] of set of int: arcs = [
  {7, 13},
  {8, 9, 11, 13},
  {5, 10, 12, 13},
  {6, 11, 13},
  {3, 11, 13},
  {4, 12, 13},
  {1, 9, 13},
  {2, 10, 13},
  {2, 7, 13},
  {3, 8, 13},
  {2, 4, 5, 13},
  {3, 6, 13},
  {1},
];

constraint sum([next[1] = 7, next[7] = 1]) = 1;
constraint sum([next[1] = 13, next[3] = 13, next[6] = 13, next[8] = 13, next[9] = 13, next[11] = 13, next[13] = 1]) = 1;

output ["next = \(next);\n", "% knightstour(\"1:{'rows':3,'cols':4,'holes':[],'leaper':[1,2],'start':[0,0],'end':null,'clues':{},'required':[[[0,0],[1,2]]],'forbidden':[[[0,0],[2,1]]],'closed':false,'symmetry':null,'minimize':null,'longest':false,'uncrossed':false}\")\n"];
