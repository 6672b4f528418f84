% knightstour export
% | 1:{'rows':3,'cols':4,'holes':[],'leaper':[1,2],'start':[0,0],'end':null,
% | 'clues':{},'required':[[[0,0],[1,2]]],'forbidden':[[[0,0],[2,1]]],'close
% | d':false,'symmetry':null,'minimize':null,'longest':false,'uncrossed':fal
% | se}
% Nodes 1 to 12 are the squares row by row, without holes.
% Node 13 leads from the tour's end back to its start.
% One arc out of each node, and one arc in.
1 { next(A, B) : arc(A, B) } 1 :- node(A).
1 { next(A, B) : arc(A, B) } 1 :- node(B).

% Of the arcs of each demand, exactly one.
:- demand(D), #count { A, B : next(A, B), meets(D, A, B) } != 1.

% One cycle: every node is reached from the first.
reached(B) :- next(1, B).
reached(B) :- reached(A), next(A, B).
:- node(A), not reached(A).

% This follows, but saves the solver from finding out: no move is made there and back.
:- next(A, B), next(B, A), A < B, node(3).

#defined arc/2. #defined demand/1. #defined meets/3.
#show next/2.

node(1..13).
arc(1,7). arc(1,13).
arc(2,8). arc(2,9). arc(2,11). arc(2,13).
arc(3,5). arc(3,10). arc(3,12). arc(3,13).
arc(4,6). arc(4,11). arc(4,13).
arc(5,3). arc(5,11). arc(5,13).
arc(6,4). arc(6,12). arc(6,13).
arc(7,1). arc(7,9). arc(7,13).
arc(8,2). arc(8,10). arc(8,13).
arc(9,2). arc(9,7). arc(9,13).
arc(10,3). arc(10,8). arc(10,13).
arc(11,2). arc(11,4). arc(11,5). arc(11,13).
arc(12,3). arc(12,6). arc(12,13).
arc(13,1).
demand(1). meets(1,1,7). meets(1,7,1).
demand(2). meets(2,1,13). meets(2,3,13). meets(2,6,13). meets(2,8,13). meets(2,9,13). meets(2,11,13). meets(2,13,1).

#show knightstour("1:{'rows':3,'cols':4,'holes':[],'leaper':[1,2],'start':[0,0],'end':null,'clues':{},'required':[[[0,0],[1,2]]],'forbidden':[[[0,0],[2,1]]],'closed':false,'symmetry':null,'minimize':null,'longest':false,'uncrossed':false}").
